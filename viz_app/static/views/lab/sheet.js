// The "Every word" picture of a view that is more than a map.

import { ownTrace } from "../../core/traces.js";
import { describeTrace } from "../../core/wording.js";
import { drawLegend, FAINT_INK, newSheet, writeLine } from "../../draw/sheet.js";

/** @import { Context } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */

const MARGIN = 32;
const MOST_PIXELS = 12e6; // An iPhone draws no canvas much larger.

/**
 * @param {State} state
 * @param {string} credit
 * @param {object} tiles
 * @param {number} tiles.columns
 * @param {[width: number, height: number]} tiles.size in the units that `draw` uses
 * @param {(context: Context, step: number) => unknown} tiles.draw one word's tile, from the origin; may be async
 * @param {number} [tiles.top] of the maps' scale
 * @param {string} [tiles.note]
 */
export async function drawWordSheet(state, credit, { columns, size: [width, height], draw, top, note = "" }) {
  const trace = ownTrace(state);
  const [across, down] = [width + MARGIN, height + MARGIN];
  const [full, foot] = [columns * across - MARGIN, 3 * MARGIN + Math.ceil(trace.words.length / columns) * down];
  const size = [full + 2 * MARGIN, foot + 2.5 * MARGIN];
  const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (size[0] * size[1])));
  const context = newSheet(Math.ceil(scale * size[0]), Math.ceil(scale * size[1]));
  /** @type {(x: number, y: number) => void} */
  const moveTo = (x, y) => context.setTransform(scale, 0, 0, scale, scale * (MARGIN + x), scale * y);
  moveTo(0, 1.5 * MARGIN);
  writeLine(
    context,
    `“${trace.text}” · ${describeTrace(trace, state.scene.lineup)}`,
    0,
    0,
    { size: 32, bold: true },
    full,
  );
  for (const step of trace.words.keys()) {
    moveTo((step % columns) * across, 3 * MARGIN + Math.floor(step / columns) * down);
    await draw(context, step);
  }
  moveTo(0, foot);
  drawLegend(context, 0, 0, 22, top, state);
  writeLine(context, `${note} ${credit}`.trim(), 0, 1.3 * MARGIN, { size: 20, colour: FAINT_INK }, full);
  return context.canvas;
}
