// Sets of cells, row-major and in ascending order.

import { range } from "./numbers.js";

/** @type {Record<string, (x: number, y: number) => boolean>} */
export const REGIONS = {
  Left: (x) => x < 0.5,
  Right: (x) => x > 0.5,
  Top: (_x, y) => y < 0.5,
  Bottom: (_x, y) => y > 0.5,
};

/** @type {(name: string, side: number) => number[]} */
export function regionCells(name, side) {
  return range(side * side).filter((cell) =>
    REGIONS[name](((cell % side) + 0.5) / side, (Math.floor(cell / side) + 0.5) / side),
  );
}

/** @type {(cells: number[], side: number) => string} */
export function writeCells(cells, side) {
  const half = Object.keys(REGIONS).find((name) => String(regionCells(name, side)) === String(cells));
  const starts = cells.filter((cell) => !cells.includes(cell - 1));
  const ends = cells.filter((cell) => !cells.includes(cell + 1));
  return half ?? starts.map((start, run) => (start === ends[run] ? start : `${start}-${ends[run]}`)).join(".");
}

/** @type {(text: string, side: number) => number[]} */
export function readCells(text, side) {
  if (Object.hasOwn(REGIONS, text)) return regionCells(text, side);
  const runs = text
    .split(".")
    .filter((run) => /^\d+(-\d+)?$/.test(run))
    .map((run) => run.split("-").map(Number));
  return range(side * side).filter((cell) => runs.some(([first, last = first]) => first <= cell && cell <= last));
}
