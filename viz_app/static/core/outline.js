// The region that holds half of a map's attention, and the line round it. heatmap.py has the same rules.

import { sideOf } from "./maps.js";
import { ascending, clamp, range, remembered, sum } from "./numbers.js";
import { smoothed } from "./smoothing.js";

// Where a blurred set of cells is cut. At a half, a lone cell would all but vanish.
const OUTLINE_LEVEL = 0.42;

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
 * The half region with its corners rounded: closed loops of points, as shares of the photo's width and height.
 * @type {(map: number[]) => [number, number][][]}
 */
export const halfOutline = remembered((map) => {
  const inside = map.map(() => 0);
  for (const cell of halfRegion(map).cells) inside[cell] = 1;
  return contours(smoothed(inside), OUTLINE_LEVEL);
});

/**
 * Marching squares. The field counts as 0 beyond its edge, so that every loop closes.
 * @type {(values: ArrayLike<number>, level: number) => [number, number][][]}
 */
export function contours(values, level) {
  const side = sideOf(values);
  const width = side + 2;
  const padded = new Float32Array(width * width);
  for (let index = 0; index < values.length; index++)
    padded[(Math.floor(index / side) + 1) * width + (index % side) + 1] = values[index];

  // An edge between two samples is numbered by its first sample, and by whether it runs down.
  /** @type {Map<number, number>} */
  const next = new Map();
  for (let corner = 0; corner < width * (width - 1) - 1; corner++) {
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
    return [clamp((x - 0.5) / side, 0, 1), clamp((y - 0.5) / side, 0, 1)];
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
