// Maps over the photo.

import { mapsOf, sideOf } from "../core/maps.js";
import { smoothed } from "../core/smoothing.js";
import { paintValues } from "./canvas.js";
import { markCell, markPath } from "./marks.js";
import { attentionPalette, DIVERGING_PALETTE } from "./palettes.js";

/** @import { Context } from "../core/contracts.js" */
/** @import { Look } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

/** @type {(context: Context, map: number[], top: number, look: Look) => void} */
export function paintAttention(context, map, top, { smooth, colours, opacity }) {
  const values = smooth ? smoothed(map) : map;
  paintValues(context, values, sideOf(values), top, attentionPalette(colours, opacity), smooth);
}

/**
 * The middle of the palette is an even share; its ends are none and four times as much.
 * @type {(context: Context, coverage: number[]) => void}
 */
export function paintCoverage(context, coverage) {
  const levels = coverage.map((share) => (share < 1 ? share / 2 : 0.5 + (share - 1) / 6));
  paintValues(context, levels, sideOf(coverage), 1, DIVERGING_PALETTE);
}

/** @type {(context: Context, trace: Trace, step: number, top: number, look: Look, path?: boolean) => void} */
export function paintStep(context, trace, step, top, look, path = false) {
  const map = mapsOf(trace)[step];
  paintAttention(context, map, top, look);
  if (!trace.location) return;
  if (path) markPath(context, trace.location.slice(0, step + 1), sideOf(map));
  markCell(context, trace.location[step], sideOf(map));
}
