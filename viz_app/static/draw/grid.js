// A view's traces with one panel per word, as in the paper's figures. figures.py draws the same for SVG and PDF.

import { coverageOf, excessPenalty, mapsOf, peakOf } from "../core/maps.js";
import { clamp, sum } from "../core/numbers.js";
import { isHard } from "../core/traces.js";
import { describeTrace, glimpseOdds, halfSize, percent } from "../core/wording.js";
import { paintCoverage, paintGlimpse, paintSteeredStep } from "./attention.js";
import { aspectOf } from "./canvas.js";
import { drawLegend, drawPhoto, FAINT_INK, newSheet, wrapText, writeLine } from "./sheet.js";

/** @import { Context, Saved } from "../core/contracts.js" */
/** @import { Look, State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

const [MARGIN, GAP, WORD_LINE, NOTE_LINE] = [32, 12, 40, 30];
const COLUMNS = 6;
const MOST_PIXELS = 15e6; // An iPhone draws no larger canvas.

/** @typedef {{title: string, note: string, over: (context: Context) => void}} Tile */

/** @type {(trace: Trace, saved: Saved, look: Look) => Tile[]} */
function tilesOf(trace, { rows, top, glimpses, coverage, perWord }, look) {
  /** @type {Tile[]} */
  const tiles = mapsOf(trace).map((map, step) => {
    const glimpse = glimpses && isHard(trace);
    const extent = glimpse ? `odds ${glimpseOdds(trace, step)}` : `half in ${halfSize(map)}`;
    return {
      title: trace.words[step] + (trace.unknown[step] ? " (unknown)" : ""),
      note: rows.length > 1 ? extent : `${extent} · p ${percent(Math.exp(trace.log_prob[step]))}`,
      over: (context) =>
        glimpse
          ? paintGlimpse(context, trace, step, look)
          : paintSteeredStep(context, trace, step, perWord ? peakOf(map) : top, look),
    };
  });
  const last = tiles.length - 1;
  if (coverage)
    tiles.push({
      title: "coverage",
      note: `over floor ${excessPenalty(trace, last).toFixed(3)}`,
      over: (context) => paintCoverage(context, coverageOf(trace)[last]),
    });
  return rows.length > 1 ? tiles : [{ title: "the photo", note: "", over: () => {} }, ...tiles];
}

/** @type {(saved: Saved, state: State, credit: string) => HTMLCanvasElement} */
export function drawWordGrid(saved, state, credit) {
  const { scene } = state;
  const rows = saved.rows.map((trace, index) => ({
    heading: [saved.labels?.[index], `“${trace.text}”`, describeTrace(trace, scene.lineup)].filter(Boolean).join(" · "),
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
  writeLine(context, credit, MARGIN, y + 1.5 * WORD_LINE, { size: 18, colour: FAINT_INK }, width);
  return context.canvas;
}
