// The things that a caption names, each with one map: what the summary picture outlines.

import { mapsOf, onGrid, traceGrid } from "./maps.js";
import { remembered, sum } from "./numbers.js";
import { isNearlyFlat } from "./outline.js";
import { isThing } from "./words.js";

/** @import { Trace } from "./types.js" */
/** @typedef {{name: string, steps: number[], map: number[]}} Thing */

const MOST_THINGS = 6;

/**
 * Every noun. Neighbours, such as "tennis racket", are one thing with the mean of their maps.
 * @type {(trace: Trace) => Thing[]}
 */
export const nounsOf = remembered((trace) => {
  const [maps, words] = [mapsOf(trace), trace.words.map((word) => word.trim())];
  /** @type {number[][]} */
  const runs = [];
  for (const step of words.keys()) {
    if (!isThing(words[step]) || trace.unknown?.[step]) continue;
    if (runs.at(-1)?.at(-1) === step - 1 && !/\p{P}$/u.test(words[step - 1])) runs.at(-1)?.push(step);
    else runs.push([step]);
  }
  return runs.map((steps) => ({
    name: steps
      .map((step) => words[step])
      .join(" ")
      .replace(/\p{P}+$/u, ""),
    steps,
    map: onGrid(
      maps[0].map((_, cell) => sum(steps.map((step) => maps[step][cell])) / steps.length),
      traceGrid(trace),
    ),
  }));
});

/**
 * The nouns that get an outline.
 * @type {(trace: Trace) => Thing[]}
 */
export const thingsOf = remembered((trace) =>
  nounsOf(trace)
    .filter(({ map }) => !isNearlyFlat(map))
    .slice(0, MOST_THINGS),
);

/**
 * Each cell's largest attention from any of those things.
 * @type {(trace: Trace) => number[]}
 */
export const summaryMap = remembered((trace) =>
  onGrid(
    mapsOf(trace)[0].map((_, cell) => Math.max(0, ...thingsOf(trace).map(({ map }) => map[cell]))),
    traceGrid(trace),
  ),
);
