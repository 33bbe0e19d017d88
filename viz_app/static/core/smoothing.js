// Enlarging a map as the paper does, with a Gaussian filter. heatmap.upsample does the same.

import { sideOf } from "./maps.js";
import { clamp, range, remembered, sum } from "./numbers.js";

const BLUR_IN_CELLS = 0.45;
const SMOOTH_PIXELS_PER_CELL = 6; // The browser enlarges the rest of the way.

/** Row p holds each cell's weight in output pixel p: a box, blurred by a Gaussian, with the edge cells continued. */
const blurWeights = new Map();

/** @type {(side: number) => Float32Array[]} */
function weightsFor(side) {
  if (!blurWeights.has(side)) {
    blurWeights.set(
      side,
      range(side * SMOOTH_PIXELS_PER_CELL).map((pixel) => {
        const row = new Float32Array(side);
        for (let offset = -2 + 1 / 96; offset < 2; offset += 1 / 48) {
          const cell = clamp(Math.floor((pixel + 0.5) / SMOOTH_PIXELS_PER_CELL + offset), 0, side - 1);
          row[cell] += Math.exp(-0.5 * (offset / BLUR_IN_CELLS) ** 2);
        }
        const total = sum([...row]);
        return row.map((weight) => weight / total);
      }),
    );
  }
  return blurWeights.get(side);
}

/** @type {(map: number[]) => Float32Array} */
export const smoothed = remembered((map) => {
  const side = sideOf(map);
  const weights = weightsFor(side);
  // Enlarges each row and transposes, so two passes do both directions.
  /** @type {(values: Float32Array, rows: number) => Float32Array} */
  const pass = (values, rows) => {
    const result = new Float32Array(weights.length * rows);
    for (let pixel = 0; pixel < weights.length; pixel++) {
      const weight = weights[pixel];
      const centre = Math.floor(pixel / SMOOTH_PIXELS_PER_CELL);
      for (let cell = Math.max(0, centre - 2); cell <= Math.min(side - 1, centre + 2); cell++) {
        for (let row = 0; row < rows; row++) result[pixel * rows + row] += weight[cell] * values[row * side + cell];
      }
    }
    return result;
  };
  return pass(pass(Float32Array.from(map), side), weights.length);
});
