// Saved sheets of tiles: the paper's panel per word, and the summary. figures.py draws the same for SVG and PDF.

import { mapsOf, peakOf } from "../core/maps.js";
import { clamp, sum } from "../core/numbers.js";
import { isExternal, isHard } from "../core/traces.js";
import { describeTrace, extentOf, glimpseOdds, percent, phrase, unevenPercent } from "../core/wording.js";
import { paintGlimpse, paintStep } from "./attention.js";
import { aspectOf } from "./canvas.js";
import { paintCoverage } from "./coverage.js";
import { drawLegend, drawPhoto, FAINT_INK, newSheet, wrapText, writeLine } from "./sheet.js";
import { paintSummary } from "./summary.js";

const [MARGIN, GAP, WORD_LINE, NOTE_LINE] = [32, 16, 40, 30];
const [COLUMNS, COMPARED_COLUMNS] = [6, 22];
const NARROWEST = 1100; // for the legend
const MOST_PIXELS = 12e6; // An iPhone draws no canvas much larger.
const HEADING = { size: 28, bold: true };

/** @typedef {(context: Context) => unknown} Tile draws from the origin; may be async */

/**
 * A scene may have put the label into the name, to tell one model's traces apart.
 * @type {(trace: Trace, lineup: Lineup) => string}
 */
const makerOf = (trace, lineup) =>
  (trace.label && !trace.model.name.endsWith(trace.label) ? `${trace.label} · ` : "") + describeTrace(trace, lineup);

/**
 * Each row is a trace's caption over its tiles. The legend and the credit come last.
 * @param {State} state
 * @param {{trace: Trace, tiles: Tile[]}[]} rows
 * @param {{columns: number, size: number[], top?: number | null, credit?: string}} layout `size` is a tile's, and `top` as for `drawLegend`
 */
export async function drawSheet(state, rows, { columns, size, top, credit = "" }) {
  const [across, down] = size.map((side) => side + GAP);
  const width = Math.max(NARROWEST, columns * across - GAP);
  const headings = rows.map(({ trace }) =>
    wrapText(newSheet(1, 1), `“${trace.text}” · ${makerOf(trace, state.scene.lineup)}`, width, HEADING),
  );
  const heights = rows.map(({ tiles }) => Math.ceil(tiles.length / columns) * down);
  const whole = [width + 2 * MARGIN, sum(heights) + (headings.flat().length + 2) * WORD_LINE + 2 * MARGIN];
  const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (whole[0] * whole[1])));
  const context = newSheet(Math.ceil(scale * whole[0]), Math.ceil(scale * whole[1]));
  context.scale(scale, scale);
  context.translate(MARGIN, MARGIN);
  for (const [row, { tiles }] of rows.entries()) {
    for (const line of headings[row]) {
      writeLine(context, line, 0, 0.4 * WORD_LINE, HEADING, width);
      context.translate(0, WORD_LINE);
    }
    for (const [index, draw] of tiles.entries()) {
      context.save();
      context.translate((index % columns) * across, Math.floor(index / columns) * down);
      await draw(context);
      context.restore();
    }
    context.translate(0, heights[row]);
  }
  drawLegend(context, 0, WORD_LINE / 2, 20, top, state);
  writeLine(context, credit, 0, 1.5 * WORD_LINE, { size: 18, colour: FAINT_INK }, width);
  return context.canvas;
}

/**
 * The height of a photo's tile, title included.
 * @type {(scene: Scene, width: number) => number}
 */
export const tileHeight = (scene, width) => WORD_LINE + Math.round(width * clamp(1 / aspectOf(scene), 0.25, 1.5));

/** @type {(scene: Scene, width: number, title: string, note: string, over: Tile) => Tile} */
export const photoTile = (scene, width, title, note, over) => (context) => {
  const height = tileHeight(scene, width);
  writeLine(context, title, width / 2, WORD_LINE / 2, { size: 26, align: "center" }, width);
  drawPhoto(context, scene, [0, WORD_LINE, width, height - WORD_LINE], over);
  writeLine(context, note, width / 2, height + NOTE_LINE / 2, { size: 19, align: "center", colour: FAINT_INK }, width);
};

/** @type {(trace: Trace, saved: Saved, state: State, width: number) => Tile[]} */
function tilesOf(trace, { rows, top, glimpses, coverage, perWord }, state, width) {
  const tile = photoTile.bind(null, state.scene, width);
  const tiles = mapsOf(trace).map((map, step) => {
    const glimpse = glimpses && isHard(trace);
    const unknown = trace.unknown?.[step]; // The model's probability is then that of any rare word.
    const notes = [
      glimpse ? phrase("odds", { share: glimpseOdds(trace, step) }) : extentOf(trace, step),
      trace.share && phrase("onImage", { share: percent(trace.share[step]) }),
      rows.length === 1 && !unknown && !isExternal(trace) && `p ${percent(Math.exp(trace.log_prob[step]))}`,
    ];
    return tile(trace.words[step] + (unknown ? " (unknown)" : ""), notes.filter(Boolean).join(" · "), (context) =>
      glimpse
        ? paintGlimpse(context, trace, step, state)
        : paintStep(context, trace, step, perWord ? peakOf(map) : top, state),
    );
  });
  if (coverage) {
    const last = trace.words.length - 1;
    const uneven = phrase("uneven", { share: unevenPercent(trace, last) });
    tiles.unshift(tile(phrase("allWords"), uneven, (context) => paintCoverage(context, trace, last, state)));
  }
  return rows.length > 1 ? tiles : [tile("the photo", "", () => {}), ...tiles];
}

/** @type {(saved: Saved, state: State) => Promise<HTMLCanvasElement>} */
export function drawWordGrid(saved, state) {
  // Rows that are compared keep to one line each, so that their words line up.
  const [width, most] = saved.rows.length > 1 ? [240, COMPARED_COLUMNS] : [340, COLUMNS];
  const rows = saved.rows.map((trace) => ({ trace, tiles: tilesOf(trace, saved, state, width) }));
  const longest = Math.max(...rows.map(({ tiles }) => tiles.length));
  return drawSheet(state, rows, {
    columns: Math.ceil(longest / Math.ceil(longest / most)),
    size: [width, tileHeight(state.scene, width) + NOTE_LINE],
    top: saved.perWord ? null : saved.top,
    credit: saved.rows[0].credit,
  });
}

/** @type {(saved: Saved, state: State) => Promise<HTMLCanvasElement>} */
export function drawSummarySheet({ rows: [trace] }, state) {
  const [width, height] = [1200, Math.round(1200 * Math.min(1, 1 / aspectOf(state.scene)))];
  /** @type {Tile} */
  const tile = (context) =>
    drawPhoto(context, state.scene, [0, 0, width, height], (photo) => paintSummary(photo, trace, state));
  return drawSheet(state, [{ trace, tiles: [tile] }], { columns: 1, size: [width, height], credit: trace.credit });
}
