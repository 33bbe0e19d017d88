// Enlarging a map as the paper does, with a Gaussian filter. heatmap.upsample does the same.

import { gridOf, onGrid } from "./maps.js";
import { clamp, range, remembered, sum } from "./numbers.js";

const BLUR_IN_CELLS = 0.45;
export const PIXELS_PER_CELL = 6; // The browser enlarges the rest of the way.
const REACH = 3; // in cells

/** @type {Map<string, Float32Array[]>} */
const blurWeights = new Map();

/**
 * Row p holds each cell's weight in output pixel p: a box, blurred by a Gaussian, with the edge cells continued.
 * @type {(cells: number, blur: number) => Float32Array[]}
 */
function weightsFor(cells, blur) {
  const key = `${cells} ${blur}`;
  const weights =
    blurWeights.get(key) ??
    range(cells * PIXELS_PER_CELL).map((pixel) => {
      const row = new Float32Array(cells);
      for (let offset = -REACH + 1 / 96; offset < REACH; offset += 1 / 48) {
        const cell = clamp(Math.floor((pixel + 0.5) / PIXELS_PER_CELL + offset), 0, cells - 1);
        row[cell] += Math.exp(-0.5 * (offset / blur) ** 2);
      }
      const total = sum([...row]);
      return row.map((weight) => weight / total);
    });
  blurWeights.set(key, weights);
  return weights;
}

/**
 * Enlarges each row and transposes, so two passes do both directions.
 * @type {(values: Float32Array, columns: number, blur: number) => Float32Array}
 */
function pass(values, columns, blur) {
  const [weights, rows] = [weightsFor(columns, blur), values.length / columns];
  const result = new Float32Array(weights.length * rows);
  for (let pixel = 0; pixel < weights.length; pixel++) {
    const weight = weights[pixel];
    const centre = Math.floor(pixel / PIXELS_PER_CELL);
    for (let cell = Math.max(0, centre - REACH); cell <= Math.min(columns - 1, centre + REACH); cell++) {
      for (let row = 0; row < rows; row++) result[pixel * rows + row] += weight[cell] * values[row * columns + cell];
    }
  }
  return result;
}

/**
 * `blur` is the Gaussian's σ, in cells.
 * @type {(map: number[], blur: number) => Float32Array}
 */
export function blurred(map, blur) {
  const { rows, columns } = gridOf(map);
  const values = pass(pass(Float32Array.from(map), columns, blur), rows, blur);
  return onGrid(values, { rows: rows * PIXELS_PER_CELL, columns: columns * PIXELS_PER_CELL });
}

/** @type {(map: number[]) => Float32Array} */
export const smoothed = remembered((map) => blurred(map, BLUR_IN_CELLS));
