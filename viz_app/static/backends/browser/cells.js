// The grid, and the rounding of what is computed on it.

import { range } from "../../core/numbers.js";

export const GRID = 14;
export const CELLS = GRID * GRID;

/** @type {(cells: number[]) => Uint8Array} */
export function maskOf(cells) {
  const mask = new Uint8Array(CELLS);
  for (const cell of cells) mask[cell] = 1;
  return mask;
}

/** @type {(mask: ArrayLike<unknown>, wanted?: boolean) => number[]} */
export const cellsOf = (mask, wanted = true) => range(CELLS).filter((cell) => Boolean(mask[cell]) === wanted);

/**
 * `values` cut into rows of `width`.
 * @template {{length: number, slice: (start: number, end: number) => any}} T
 * @param {T} values
 * @param {number} width
 * @returns {T[]}
 */
export const rowsOf = (values, width) =>
  range(values.length / width).map((row) => values.slice(row * width, (row + 1) * width));

/** @type {(value: number, places: number) => number} */
export const toPlaces = (value, places) => Math.round(value * 10 ** places) / 10 ** places;

/** @type {(values: Iterable<number>, digits: number) => number[]} */
export const rounded = (values, digits) => Array.from(values, (value) => Number(value.toPrecision(digits)));

/**
 * The places of the `count` largest values, largest first. −∞ is never among them.
 * @type {(values: ArrayLike<number>, count: number) => number[]}
 */
export function largest(values, count) {
  /** @type {number[]} */
  const best = [];
  let least = -Infinity;
  for (let place = 0; place < values.length; place++) {
    if (!(values[place] > least)) continue;
    best.splice(best.findLastIndex((other) => values[other] >= values[place]) + 1, 0, place);
    if (best.length > count) best.pop();
    if (best.length === count) least = values[best[count - 1]];
  }
  return best;
}
