// Numbers and traces in words.

import { mapsOf, peakOf, sideOf } from "./maps.js";

/** @import { Trace } from "./types.js" */

/** @type {(share: number) => string} */
export function percent(share) {
  if (share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

/** @type {(value: number) => string} */
export const times = (value) => `${value.toFixed(value < 9.95 ? 1 : 0)}×`;

/** @type {(cell: number, side: number) => string} */
export const cellName = (cell, side) => `row ${Math.floor(cell / side) + 1}, column ${(cell % side) + 1}`;

/** @type {(trace: Trace) => string} */
export function describeTrace({ model, decoding, truncated }) {
  const steering = decoding.steering[0];
  return [
    model.name,
    model.attention === "soft" && `soft attention, trained with λ = ${model.lam}`,
    model.attention === "hard" &&
      (decoding.seed === null ? "reads its most attended cell" : `samples with seed ${decoding.seed}`),
    decoding.sentence !== null && "following a given sentence",
    steering && `steered from word ${steering.step + 1}`,
    truncated && `cut short at ${decoding.max_words} words`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @type {(trace: Trace, step: number) => string} */
export function describeStep(trace, step) {
  const map = mapsOf(trace)[step];
  return `Attention of ${trace.model.name} for “${trace.words[step]}”: strongest at ${cellName(map.indexOf(peakOf(map)), sideOf(map))}`;
}
