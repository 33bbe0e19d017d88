// The summary picture: each thing that the caption names, outlined and labelled on the photo.

import { gridOf } from "../core/maps.js";
import { clamp, sum } from "../core/numbers.js";
import { halfOutline, halfRegion } from "../core/outline.js";
import { thingsOf } from "../core/summary.js";
import { outlinePath } from "./attention.js";
import { markBarred } from "./barred.js";
import { fillBox, marksOn } from "./canvas.js";
import { areaOf, strokeOutlined } from "./marks.js";
import { THING_COLOURS } from "./palettes.js";

/** @import { Loop } from "../core/outline.js" */

const TINT = "38"; // the opacity of the colour inside a line, in hexadecimal

/** @type {(map: number[]) => Loop} */
const longestLoop = (map) => halfOutline(map).reduce((best, loop) => (loop.length > best.length ? loop : best));

/** @type {(a: Box, b: Box) => number} */
const overlap = (a, b) =>
  Math.max(0, Math.min(a[0] + a[2], b[0] + b[2]) - Math.max(a[0], b[0])) *
  Math.max(0, Math.min(a[1] + a[3], b[1] + b[3]) - Math.max(a[1], b[1]));

/**
 * A label rests on its line, as high up as it can without covering another label.
 * @type {(canvas: HTMLCanvasElement, loop: Loop, width: number, height: number, taken: Box[]) => Box}
 */
function placeLabel(canvas, loop, width, height, taken) {
  const middle = sum(loop.map(([, y]) => y)) / loop.length;
  /** @type {Box[]} */
  const boxes = loop
    .toSorted((a, b) => a[1] - b[1])
    .map(([x, y]) => [
      clamp(x * canvas.width - width / 2, 2, canvas.width - width - 2),
      clamp(y * canvas.height - (y < middle ? 0.9 : 0.1) * height, 2, canvas.height - height - 2),
      width,
      height,
    ]);
  /** @type {(box: Box) => number} */
  const covered = (box) => sum(taken.map((other) => overlap(box, other)));
  return boxes.reduce((best, box) => (covered(box) < covered(best) ? box : best));
}

/**
 * The photo keeps its own colours, whatever colours the maps have.
 * @type {(context: Context, trace: Trace, look: Look) => void}
 */
export function paintSummary(context, trace, look) {
  const [{ canvas }, things] = [context, thingsOf(trace)];
  markBarred(context, trace, trace.words.length - 1);
  const lines = things.map(({ map }) => outlinePath(context, map, look));
  for (const [index, { map }] of things.entries()) {
    context.fillStyle = THING_COLOURS[index] + TINT;
    context.fill(look.smooth ? lines[index] : areaOf(context, halfRegion(map).cells, gridOf(map)), "evenodd");
  }
  for (const [index, line] of lines.entries()) {
    strokeOutlined(context, line, THING_COLOURS[index], 0.8, "bevel");
    marksOn(context).add("things");
  }

  const size = Math.min(Math.max(canvas.width, canvas.height) / 27, Math.min(canvas.width, canvas.height) / 4);
  Object.assign(context, { font: `650 ${size}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  /** @type {Box[]} */
  const taken = [];
  for (const [index, { name, map }] of things.entries()) {
    const width = Math.min(context.measureText(name).width + size * 0.8, canvas.width - 4);
    const box = placeLabel(canvas, longestLoop(map), width, size * 1.35, taken);
    taken.push(box);
    fillBox(context, box, THING_COLOURS[index], size * 0.3);
    context.fillStyle = "#14132b";
    context.fillText(name, box[0] + width / 2, box[1] + size * 0.7, width - size * 0.4);
  }
}
