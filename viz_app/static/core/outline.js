// The region that holds half of a map's attention, and the line round it. heatmap.py has the same rules.

import { gridOf, peakOf } from "./maps.js";
import { ascending, clamp, range, remembered, sum } from "./numbers.js";
import { BLUR_IN_CELLS, blurred } from "./smoothing.js";

/** @typedef {[x: number, y: number][]} Loop points, as shares of the photo's width and height */

const OUTLINE_BLUR = 0.75; // in cells. With less, specks draw a face on the subject.
const NEARLY_FLAT = 0.4; // of the cells, for half of the attention. An even map needs 0.5.

/**
 * The fewest cells that hold half of the attention, with any that tie, and the share of the photo that takes.
 * @type {(map: number[]) => {cells: number[], share: number}}
 */
export const halfRegion = remembered((map) => {
  const ranked = ascending(map).reverse();
  let count = 0;
  for (let left = (sum(map) / 2) * (1 - 1e-9); left > 0; count++) left -= ranked[count];
  return { cells: range(map.length).filter((cell) => map[cell] >= ranked[count - 1]), share: count / map.length };
});

/**
 * No part of such a map stands out, so a line round half of it would show only noise.
 * @type {(map: number[]) => boolean}
 */
export const isNearlyFlat = (map) => halfRegion(map).share >= NEARLY_FLAT;

/**
 * The blurred map, with a hill of the peak's full height on the peak's cell. A blur alone can rank a lone peak below
 * a broad patch, and the line would then miss it.
 * @type {(map: number[]) => Float32Array}
 */
function outlineField(map) {
  const [field, peak, { columns }] = [blurred(map, OUTLINE_BLUR), peakOf(map), gridOf(map)];
  const [row, column] = [Math.floor(map.indexOf(peak) / columns), map.indexOf(peak) % columns];
  const width = gridOf(field).columns;
  const perCell = width / columns;
  for (let pixel = 0; pixel < field.length; pixel++) {
    const down = (Math.floor(pixel / width) + 0.5) / perCell - row - 0.5;
    const across = ((pixel % width) + 0.5) / perCell - column - 0.5;
    field[pixel] = Math.max(field[pixel], peak * Math.exp(-(down ** 2 + across ** 2) / (2 * BLUR_IN_CELLS ** 2)));
  }
  return field;
}

/**
 * The contour of that field which holds half of the attention, as it was before blurring.
 * @type {(map: number[]) => Loop[]}
 */
export const halfOutline = remembered((map) => {
  const field = outlineField(map);
  const [{ columns }, width] = [gridOf(map), gridOf(field).columns];
  const perCell = width / columns;
  const attention = field.map(
    (_, pixel) => map[Math.floor(pixel / width / perCell) * columns + Math.floor((pixel % width) / perCell)],
  );
  const half = (sum(map) * perCell ** 2) / 2;
  let [low, high] = [0, peakOf(map)];
  for (let turn = 0; turn < 16; turn++) {
    const level = (low + high) / 2;
    let inside = 0;
    for (let pixel = 0; pixel < field.length; pixel++) if (field[pixel] > level) inside += attention[pixel];
    if (inside >= half) low = level;
    else high = level;
  }
  return contours(field, low);
});

/**
 * Marching squares. The field counts as 0 beyond its edge, so that every loop closes.
 * @type {(values: ArrayLike<number>, level: number) => Loop[]}
 */
export function contours(values, level) {
  const { rows, columns } = gridOf(values);
  const width = columns + 2;
  const padded = new Float32Array(width * (rows + 2));
  for (let index = 0; index < values.length; index++)
    padded[(Math.floor(index / columns) + 1) * width + (index % columns) + 1] = values[index];

  // An edge between two samples is numbered by its first sample, and by whether it runs down.
  /** @type {Map<number, number>} */
  const next = new Map();
  for (let corner = 0; corner < width * (rows + 1) - 1; corner++) {
    const first = padded[corner] > level;
    if (
      first === padded[corner + 1] > level &&
      first === padded[corner + width] > level &&
      first === padded[corner + width + 1] > level
    )
      continue;
    const inside = [corner, corner + 1, corner + width + 1, corner + width].map((sample) => padded[sample] > level);
    const edges = [2 * corner, 2 * (corner + 1) + 1, 2 * (corner + width), 2 * corner + 1];
    for (let entry = 0; entry < 4; entry++) {
      if (inside[entry] || !inside[(entry + 1) % 4]) continue;
      let exit = entry + 1;
      while (inside[(exit + 1) % 4]) exit++;
      next.set(edges[entry], edges[exit % 4]);
    }
  }

  /** @type {(edge: number) => [number, number]} */
  const crossing = (edge) => {
    const [from, down] = [edge >> 1, edge & 1];
    const along = (level - padded[from]) / (padded[from + (down ? width : 1)] - padded[from]);
    const [x, y] = [(from % width) + (down ? 0 : along), Math.floor(from / width) + (down ? along : 0)];
    return [clamp((x - 0.5) / columns, 0, 1), clamp((y - 0.5) / rows, 0, 1)];
  };
  const loops = [];
  for (let edge of next.keys()) {
    const loop = [];
    for (let to = next.get(edge); to !== undefined; to = next.get(edge)) {
      loop.push(crossing(edge));
      next.delete(edge);
      edge = to;
    }
    loops.push(loop);
  }
  return loops;
}
