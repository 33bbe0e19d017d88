// A view's traces as figures: the paper's panel per word, and the summary. figures.py draws the same for SVG and PDF.

import { mapsOf, peakOf } from "../core/maps.js";
import { clamp, sum } from "../core/numbers.js";
import { isExternal, isHard } from "../core/traces.js";
import { describeTrace, extentOf, glimpseOdds, percent, phrase, unevenPercent } from "../core/wording.js";
import { paintGlimpse, paintSteeredStep } from "./attention.js";
import { aspectOf } from "./canvas.js";
import { paintCoverage } from "./coverage.js";
import { drawLegend, drawPhoto, FAINT_INK, newSheet, wrapText, writeLine } from "./sheet.js";
import { paintSummary } from "./summary.js";

/** @import { Context, Saved } from "../core/contracts.js" */
/** @import { Look, State } from "../core/state.js" */
/** @import { Lineup, Trace } from "../core/types.js" */

const [MARGIN, GAP, WORD_LINE, NOTE_LINE] = [32, 12, 40, 30];
const COLUMNS = 6;
const MOST_PIXELS = 15e6; // An iPhone draws no larger canvas.

/** @typedef {{title: string, note: string, over: (context: Context) => void}} Tile */

/**
 * A scene may have put the label into the name, to tell one model's traces apart.
 * @type {(trace: Trace, lineup: Lineup) => string}
 */
const makerOf = (trace, lineup) =>
  (trace.label && !trace.model.name.endsWith(trace.label) ? `${trace.label} · ` : "") + describeTrace(trace, lineup);

/** @type {(trace: Trace, saved: Saved, look: Look) => Tile[]} */
function tilesOf(trace, { rows, top, glimpses, coverage, perWord }, look) {
  /** @type {Tile[]} */
  const tiles = mapsOf(trace).map((map, step) => {
    const glimpse = glimpses && isHard(trace);
    const extent = glimpse ? phrase("odds", { share: glimpseOdds(trace, step) }) : extentOf(trace, step);
    const unknown = trace.unknown?.[step]; // The model's probability is then that of any rare word.
    const bare = rows.length > 1 || unknown || isExternal(trace);
    return {
      title: trace.words[step] + (unknown ? " (unknown)" : ""),
      note: [
        extent,
        trace.share && phrase("onImage", { share: percent(trace.share[step]) }),
        !bare && `p ${percent(Math.exp(trace.log_prob[step]))}`,
      ]
        .filter(Boolean)
        .join(" · "),
      over: (context) =>
        glimpse
          ? paintGlimpse(context, trace, step, look)
          : paintSteeredStep(context, trace, step, perWord ? peakOf(map) : top, look),
    };
  });
  if (coverage)
    tiles.unshift({
      title: phrase("allWords"),
      note: phrase("uneven", { share: unevenPercent(trace, trace.words.length - 1) }),
      over: (context) => paintCoverage(context, trace, trace.words.length - 1, look),
    });
  return rows.length > 1 ? tiles : [{ title: "the photo", note: "", over: () => {} }, ...tiles];
}

/** @type {(saved: Saved, state: State) => HTMLCanvasElement} */
export function drawWordGrid(saved, state) {
  const { scene } = state;
  const rows = saved.rows.map((trace) => ({
    heading: `“${trace.text}” · ${makerOf(trace, scene.lineup)}`,
    tiles: tilesOf(trace, saved, state),
  }));
  // Rows that are compared keep to one line each, so that their words line up.
  const longest = Math.max(...rows.map(({ tiles }) => tiles.length));
  const columns = Math.ceil(longest / Math.ceil(longest / (rows.length > 1 ? 22 : COLUMNS)));
  const shape = clamp(1 / aspectOf(scene), 0.25, 1.5);
  const lines = sum(rows.map(({ tiles }) => Math.ceil(tiles.length / columns)));
  const tileWidth = Math.floor(
    Math.min(rows.length > 1 ? 240 : 340, Math.sqrt(MOST_PIXELS / 2 / (lines * columns * shape))),
  );
  const lineHeight = WORD_LINE + tileWidth * shape + NOTE_LINE;
  const width = Math.max(1100, columns * (tileWidth + GAP) - GAP);

  const lettering = { size: 26, bold: true };
  const measuring = newSheet(1, 1);
  const headings = rows.map(({ heading }) => wrapText(measuring, heading, width, lettering));
  const context = newSheet(
    width + 2 * MARGIN,
    Math.ceil(2 * MARGIN + lines * lineHeight + (headings.flat().length + 2) * WORD_LINE + rows.length * GAP),
  );
  let y = MARGIN;
  for (const [row, { tiles }] of rows.entries()) {
    for (const line of headings[row]) {
      writeLine(context, line, MARGIN, y + WORD_LINE / 2, lettering, width);
      y += WORD_LINE;
    }
    for (const [index, { title, note, over }] of tiles.entries()) {
      const [left, upper] = [
        MARGIN + (index % columns) * (tileWidth + GAP),
        y + Math.floor(index / columns) * lineHeight,
      ];
      const centre = left + tileWidth / 2;
      writeLine(context, title, centre, upper + WORD_LINE / 2, { size: 26, align: "center" }, tileWidth);
      drawPhoto(context, scene, [left, upper + WORD_LINE, tileWidth, tileWidth * shape], over);
      writeLine(
        context,
        note,
        centre,
        upper + lineHeight - NOTE_LINE / 2,
        { size: 19, align: "center", colour: FAINT_INK },
        tileWidth,
      );
    }
    y += Math.ceil(tiles.length / columns) * lineHeight + GAP;
  }
  drawLegend(context, MARGIN, y + WORD_LINE / 2, 20, saved.perWord ? null : saved.top, state);
  writeLine(context, saved.rows[0].credit ?? "", MARGIN, y + 1.5 * WORD_LINE, { size: 18, colour: FAINT_INK }, width);
  return context.canvas;
}

/** @type {(saved: Saved, state: State) => HTMLCanvasElement} */
export function drawSummarySheet({ rows: [trace] }, state) {
  const { scene } = state;
  const width = 1200;
  const height = Math.round(width * Math.min(1, 1 / aspectOf(scene)));
  const [heading, faint] = [
    { size: 34, bold: true },
    { size: 22, colour: FAINT_INK },
  ];
  const measuring = newSheet(1, 1);
  const lines = [
    ...wrapText(measuring, `“${trace.text}”`, width, heading).map((text) => ({ text, lettering: heading })),
    ...wrapText(measuring, makerOf(trace, scene.lineup), width, faint).map((text) => ({ text, lettering: faint })),
  ];
  const upper = MARGIN + lines.length * WORD_LINE + GAP;
  const context = newSheet(width + 2 * MARGIN, upper + height + 2 * WORD_LINE + MARGIN);
  for (const [index, { text, lettering }] of lines.entries())
    writeLine(context, text, MARGIN, MARGIN + (index + 0.5) * WORD_LINE, lettering, width);
  drawPhoto(context, scene, [MARGIN, upper, width, height], (photo) => paintSummary(photo, trace, state));
  const foot = upper + height + 0.8 * WORD_LINE;
  drawLegend(context, MARGIN, foot, 20, undefined, state);
  writeLine(context, trace.credit ?? "", MARGIN, foot + WORD_LINE, { size: 18, colour: FAINT_INK }, width);
  return context.canvas;
}
