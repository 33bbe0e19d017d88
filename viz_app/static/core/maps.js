// Arithmetic on attention maps. A map is a flat, row-major array in units of "× uniform".

import { ascending, range, remembered, sum } from "./numbers.js";

/** @type {(map: number[]) => number} */
export const peakOf = (map) => Math.max(...map);

/** @type {(map: ArrayLike<number>) => number} */
export const sideOf = (map) => Math.round(Math.sqrt(map.length));

/** @type {(grid: Grid) => Shape} */
export const shapeOf = (grid) => (typeof grid === "number" ? { rows: grid, columns: grid } : grid);

/** @type {(trace: Trace) => Shape} */
export const traceGrid = ({ alpha }) => ({ rows: alpha[0].length, columns: alpha[0][0].length });

/** @type {WeakMap<ArrayLike<number>, Shape>} */
const grids = new WeakMap();

/**
 * Says which grid some values lie on. Without it they are taken to be square.
 * @type {<V extends ArrayLike<number>>(values: V, grid: Shape) => V}
 */
export function onGrid(values, grid) {
  grids.set(values, grid);
  return values;
}

/** @type {(map: ArrayLike<number>) => Shape} */
export const gridOf = (map) => grids.get(map) ?? shapeOf(sideOf(map));

/** @type {(trace: Trace) => number[][]} */
export const mapsOf = remembered((trace) => {
  const grid = traceGrid(trace);
  return trace.alpha.map((rows) =>
    onGrid(
      rows.flat().map((alpha) => alpha * (grid.rows * grid.columns)),
      grid,
    ),
  );
});

/** @type {(map: number[]) => number} */
const amongBrightest = (map) => ascending(map).at(-Math.max(6, Math.floor((6 * map.length) / 196))) ?? 0;

/** @type {(trace: Trace) => number} */
const typicalTop = remembered((trace) => ascending(mapsOf(trace).map(amongBrightest))[trace.words.length >> 1]);

/**
 * A saved trace keeps the scale that it was seen on, or a flat map would look focused once it is alone.
 * @type {(trace: Trace) => number}
 */
const savedTop = ({ screen }) => (Number.isFinite(Number(screen?.top)) ? Number(screen?.top) : 0);

/**
 * The same rule as heatmap.shared_top.
 * @type {(traces: Trace[]) => number}
 */
export const sharedTop = (traces) =>
  Math.ceil(Math.max(4, ...traces.map((trace) => savedTop(trace) || typicalTop(trace))));

/** @type {(map: number[]) => number} */
export const entropyOf = (map) =>
  -sum(map.map((value) => (value > 0 ? (value / map.length) * Math.log(value / map.length) : 0)));

/**
 * After each word: Σ_t α_ti so far, as a multiple of an even share of those words.
 * @type {(trace: Trace) => number[][]}
 */
export const coverageOf = remembered((trace) => {
  let total = mapsOf(trace)[0].map(() => 0);
  return mapsOf(trace).map((map, step) => {
    total = total.map((value, cell) => value + map[cell]);
    return onGrid(
      total.map((value) => value / (step + 1)),
      gridOf(map),
    );
  });
});

/**
 * The share of the attention, up to `step`, that would have to move for every cell to get the same.
 * @type {(trace: Trace, step: number) => number}
 */
export function unevenness(trace, step) {
  const coverage = coverageOf(trace)[step];
  return totalVariation(coverage, Array(coverage.length).fill(1));
}

/**
 * The first `count` draws from a map. More draws add to the same ones, so that the picture grows and does not jump.
 * @type {(map: number[], count: number, seed: number) => Draw[]}
 */
export function drawCells(map, count, seed) {
  const total = sum(map);
  let state = ((Math.imul(seed + 1, 0x9e3779b1) >>> 0) % 2147483646) + 1;
  const random = () => {
    state = (state * 48271) % 2147483647; // Lehmer's generator: JavaScript's own takes no seed.
    return state / 2147483647;
  };
  return range(count).map(() => {
    let left = random() * total;
    let cell = 0;
    while (cell < map.length - 1 && left > map[cell]) left -= map[cell++];
    return { cell, across: random(), down: random() };
  });
}

/**
 * Draws counted into a map of `cells` cells.
 * @type {(draws: Draw[], cells: number) => number[]}
 */
export function histogramOf(draws, cells) {
  const histogram = Array(cells).fill(0);
  for (const { cell } of draws) histogram[cell] += cells / draws.length;
  return histogram;
}

/** @type {(a: number[], b: number[]) => number} */
export const totalVariation = (a, b) => sum(a.map((value, cell) => Math.abs(value - b[cell]))) / (2 * a.length);
