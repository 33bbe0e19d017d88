// Resizing a photo for the encoder with Pillow's arithmetic. A canvas would do it differently in each browser.

import { range, sum } from "../../core/numbers.js";

const PRECISION_BITS = 22;

/** @param {number} distance */
function bicubic(distance) {
  const x = Math.abs(distance);
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

/**
 * For each new pixel along a line, the first old pixel that it reads, and the weights as whole numbers.
 * @type {(from: number, to: number) => {first: number, weights: Int32Array}[]}
 */
function kernels(from, to) {
  const scale = from / to;
  const blur = Math.max(scale, 1);
  return range(to).map((place) => {
    const centre = (place + 0.5) * scale;
    const first = Math.max(0, Math.trunc(centre - 2 * blur + 0.5));
    const end = Math.min(from, Math.trunc(centre + 2 * blur + 0.5));
    const exact = range(end - first).map((offset) => bicubic((first + offset - centre + 0.5) / blur));
    const total = sum(exact);
    const weights = Int32Array.from(exact, (weight) => (weight / total) * 2 ** PRECISION_BITS + Math.sign(weight) / 2);
    return { first, weights };
  });
}

/**
 * Resizes each row to `side` RGB pixels, and writes it as a column, so that a second pass finishes the picture.
 * @type {(pixels: Uint8ClampedArray, width: number, height: number, side: number) => Uint8ClampedArray<ArrayBuffer>}
 */
function resizeRows(pixels, width, height, side) {
  const channels = pixels.length / (width * height);
  const [transposed, columns] = [new Uint8ClampedArray(side * height * 3), kernels(width, side)];
  const half = 1 << (PRECISION_BITS - 1);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < side; column++) {
      const { first, weights } = columns[column];
      let red = half;
      let green = half;
      let blue = half;
      for (let offset = 0, at = (row * width + first) * channels; offset < weights.length; offset++, at += channels) {
        red += pixels[at] * weights[offset];
        green += pixels[at + 1] * weights[offset];
        blue += pixels[at + 2] * weights[offset];
      }
      const to = (column * height + row) * 3;
      transposed[to] = red >> PRECISION_BITS;
      transposed[to + 1] = green >> PRECISION_BITS;
      transposed[to + 2] = blue >> PRECISION_BITS;
    }
  }
  return transposed;
}

/**
 * The whole picture squeezed to `side` × `side` RGB pixels.
 * @type {(picture: {data: Uint8ClampedArray, width: number, height: number}, side: number) => Uint8ClampedArray<ArrayBuffer>}
 */
export const squeezed = ({ data, width, height }, side) =>
  resizeRows(resizeRows(data, width, height, side), height, side, side);
