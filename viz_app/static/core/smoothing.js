// Enlarging a map as the paper does, with a Gaussian filter. heatmap.upsample does the same.

import { gridOf, onGrid } from "./maps.js";
import { clamp, range, remembered } from "./numbers.js";

export const BLUR_IN_CELLS = 0.45;
const FIELD_SIDE = 96; // in pixels, roughly. The browser enlarges the rest of the way.
const REACH = 3; // in cells

/** @typedef {{blur: number, pixelsPerCell: number, continued: boolean}} Filter */

/** @type {Map<string, Float32Array[]>} */
const blurWeights = new Map();

/**
 * Row p holds each cell's weight in output pixel p: a box, blurred by a Gaussian.
 * @type {(cells: number, filter: Filter) => Float32Array[]}
 */
function weightsFor(cells, { blur, pixelsPerCell, continued }) {
  const key = `${cells} ${blur} ${pixelsPerCell} ${continued}`;
  const weights =
    blurWeights.get(key) ??
    range(cells * pixelsPerCell).map((pixel) => {
      const row = new Float32Array(cells);
      let total = 0;
      for (let offset = -REACH + 1 / 96; offset < REACH; offset += 1 / 48) {
        const cell = Math.floor((pixel + 0.5) / pixelsPerCell + offset);
        const weight = Math.exp(-0.5 * (offset / blur) ** 2);
        if (continued || (cell >= 0 && cell < cells)) row[clamp(cell, 0, cells - 1)] += weight;
        total += weight;
      }
      return row.map((weight) => weight / total);
    });
  blurWeights.set(key, weights);
  return weights;
}

/**
 * Enlarges each row and transposes, so two passes do both directions.
 * @type {(values: Float32Array, columns: number, filter: Filter) => Float32Array}
 */
function pass(values, columns, filter) {
  const [weights, rows] = [weightsFor(columns, filter), values.length / columns];
  const result = new Float32Array(weights.length * rows);
  for (let pixel = 0; pixel < weights.length; pixel++) {
    const weight = weights[pixel];
    const centre = Math.floor(pixel / filter.pixelsPerCell);
    for (let cell = Math.max(0, centre - REACH); cell <= Math.min(columns - 1, centre + REACH); cell++) {
      for (let row = 0; row < rows; row++) result[pixel * rows + row] += weight[cell] * values[row * columns + cell];
    }
  }
  return result;
}

/**
 * `blur` is the Gaussian's σ, in cells. Beyond the edge the map is 0, unless its edge cells are `continued`.
 * @type {(map: number[], blur: number, continued?: boolean) => Float32Array}
 */
export function blurred(map, blur, continued = false) {
  const { rows, columns } = gridOf(map);
  const pixelsPerCell = clamp(Math.floor(FIELD_SIDE / Math.max(rows, columns)), 2, 6);
  const filter = { blur, pixelsPerCell, continued };
  const values = pass(pass(Float32Array.from(map), columns, filter), rows, filter);
  return onGrid(values, { rows: rows * pixelsPerCell, columns: columns * pixelsPerCell });
}

/** @type {(map: number[]) => Float32Array} */
export const smoothed = remembered((map) => blurred(map, BLUR_IN_CELLS, true));
