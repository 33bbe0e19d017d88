// Maps over the photo. Each function takes a canvas on which `paintPhoto` has just drawn.

import { gridOf, histogramOf, mapsOf, traceGrid } from "../core/maps.js";
import { halfOutline, halfRegion, isNearlyFlat } from "../core/outline.js";
import { smoothed } from "../core/smoothing.js";
import { isNone } from "../core/traces.js";
import { markBarred } from "./barred.js";
import { fillBox, marksOn, mutePhoto, paintValues, restorePhoto } from "./canvas.js";
import { borderOf, cellBox, markCell, markDots, markPath, strokeOutlined } from "./marks.js";
import { attentionPalette } from "./palettes.js";

/** Above this many, sampled glimpses are counted into a map. */
export const MOST_DOTS = 50;

/**
 * The colours of a map, without its outline.
 * @type {(context: Context, map: number[], top: number, look: Look) => void}
 */
function paintLevels(context, map, top, { smooth, colours, opacity }) {
  if (colours === "photo") return;
  if (colours === "heat") mutePhoto(context);
  const values = smooth ? smoothed(map) : map;
  paintValues(context, values, gridOf(values).columns, top, attentionPalette(colours, opacity), smooth);
}

/**
 * The line round half of a map's attention.
 * @type {(context: Context, map: number[], look: Look) => Path2D}
 */
export function outlinePath(context, map, { smooth }) {
  if (!smooth) return borderOf(context, halfRegion(map).cells, gridOf(map));
  const [path, { width, height }] = [new Path2D(), context.canvas];
  for (const loop of halfOutline(map)) {
    path.moveTo(loop[0][0] * width, loop[0][1] * height);
    for (let point = 2; point < loop.length; point += 2) path.lineTo(loop[point][0] * width, loop[point][1] * height);
    path.closePath();
  }
  return path;
}

/** @type {(context: Context, map: number[], look: Look) => void} */
export function paintOutline(context, map, look) {
  if (isNearlyFlat(map)) return;
  // A curve has hundreds of joins, and round ones are slow.
  strokeOutlined(context, outlinePath(context, map, look), "#fff", 0.85, "bevel");
  marksOn(context).add("outline");
}

/** @type {(context: Context, map: number[], top: number, look: Look) => void} */
export function paintAttention(context, map, top, look) {
  paintLevels(context, map, top, look);
  paintOutline(context, map, look);
}

/**
 * A model without attention looks nowhere, so it has no outline even when it is kept to a region.
 * @type {(context: Context, trace: Trace, step: number, top: number, look: Look) => void}
 */
export function paintStep(context, trace, step, top, look) {
  const map = mapsOf(trace)[step];
  paintLevels(context, map, top, look);
  if (!isNone(trace)) paintOutline(context, map, look);
  if (trace.location) markGlimpse(context, trace.location[step], gridOf(map));
  markBarred(context, trace, step);
}

/** @type {(context: Context, cell: number, grid: Grid) => void} */
function markGlimpse(context, cell, grid) {
  markCell(context, cell, grid);
  marksOn(context).add("glimpse");
}

const NO_ATTENTION = [0];
const UNREAD = "rgb(0 0 0 / 0.4)"; // or a grey cat would outshine the one cell

/**
 * The one cell that hard attention read, lit in its own colours. `path` adds the cells of the earlier words.
 * @type {(context: Context, trace: Trace, step: number, look: Look, path?: boolean) => void}
 */
export function paintGlimpse(context, trace, step, look, path = false) {
  const [{ location }, grid] = [trace, traceGrid(trace)];
  if (!location) return;
  paintLevels(context, NO_ATTENTION, 1, look);
  if (look.colours === "heat") fillBox(context, [0, 0, context.canvas.width, context.canvas.height], UNREAD);
  if (path) markPath(context, location.slice(0, step + 1), grid);
  restorePhoto(context, cellBox(context, location[step], grid));
  markGlimpse(context, location[step], grid);
}

/**
 * Cells drawn from `map`: a dot for each while they are few, and then their counts. The outline is that of `map`.
 * @type {(context: Context, map: number[], draws: Draw[], top: number, look: Look) => void}
 */
export function paintSamples(context, map, draws, top, look) {
  const dotted = draws.length <= MOST_DOTS || look.colours === "photo";
  paintLevels(context, dotted ? NO_ATTENTION : histogramOf(draws, map.length), top, look);
  paintOutline(context, map, look);
  if (dotted) markDots(context, draws, gridOf(map));
}
