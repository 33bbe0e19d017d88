// What λ penalises: each cell's attention over the caption, against an even share. heatmap.py draws the same.

import { coverageOf, gridOf } from "../core/maps.js";
import { smoothed } from "../core/smoothing.js";
import { marksOn, mutePhoto, paintValues } from "./canvas.js";
import { COVERAGE_PALETTE, PALE } from "./palettes.js";

const DOUBLINGS = 2; // The scale runs from a quarter of an even share to four times it.

/**
 * Of the words up to `step`.
 * @type {(context: Context, trace: Trace, step: number, look: Look) => void}
 */
export function paintCoverage(context, trace, step, { smooth }) {
  const shares = smooth ? smoothed(coverageOf(trace)[step]) : coverageOf(trace)[step];
  const levels = shares.map((share) => Math.log2(share) + DOUBLINGS);
  mutePhoto(context, PALE);
  paintValues(context, levels, gridOf(shares).columns, 2 * DOUBLINGS, COVERAGE_PALETTE, smooth);
  marksOn(context).add("coverage");
}
