// A whole caption's attention, summed on the photo. heatmap.py draws the same for the figures.

import { coverageOf } from "../core/maps.js";
import { range } from "../core/numbers.js";
import { paintValues } from "./canvas.js";

/** @import { Context } from "../core/contracts.js" */
/** @import { Trace } from "../core/types.js" */

/** A cell counts as unread if it got less than this much of an even share. */
const UNREAD_BELOW = 0.25;
const SHADE = [40, 34, 104];

/** @type {(share: number) => number} */
const coverOf = (share) => (share < UNREAD_BELOW ? 0.94 : (0.5 * (1 - share)) / (1 - UNREAD_BELOW));

/** From no attention to an even share. The step in it sets the unread cells apart, so that they can be counted. */
export const SUMMED_PALETTE = new Uint32Array(
  Uint8ClampedArray.from(range(256).flatMap((level) => [...SHADE, 255 * coverOf(level / 255)])).buffer,
);

/** @type {(trace: Trace) => number[]} */
const summedOf = (trace) => coverageOf(trace)[trace.words.length - 1];

/** @type {(trace: Trace) => number} */
export const unreadShare = (trace) =>
  summedOf(trace).filter((share) => share < UNREAD_BELOW).length / summedOf(trace).length;

/** @type {(context: Context, trace: Trace) => void} */
export const paintSummed = (context, trace) =>
  paintValues(context, summedOf(trace), trace.alpha[0][0].length, 1, SUMMED_PALETTE);
