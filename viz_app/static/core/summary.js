// The things that a caption names, each with one map: what the summary picture outlines.

import { mapsOf, onGrid, totalVariation, traceGrid } from "./maps.js";
import { remembered, sum } from "./numbers.js";
import { isNearlyFlat } from "./outline.js";
import { isExternal, isNone } from "./traces.js";
import { namesIn } from "./words.js";

/** @typedef {{name: string, steps: number[], map: number[]}} Thing */

const MOST_THINGS = 6;
const FAR_APART = 0.6; // Another model's words may be a list of labels, whose maps then have little in common.

/**
 * Every thing that is named. One of several words, such as "tennis racket", has the mean of their maps.
 * @type {(trace: Trace) => Thing[]}
 */
export const nounsOf = remembered((trace) => {
  const maps = mapsOf(trace);
  /** @type {(step: number) => boolean} */
  const apart = (step) => isExternal(trace) && totalVariation(maps[step], maps[step + 1]) >= FAR_APART;
  return namesIn(trace, apart).map((steps) => ({
    name: steps
      .map((step) => trace.words[step].trim())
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
 * The things that get an outline.
 * @type {(trace: Trace) => Thing[]}
 */
export const thingsOf = remembered((trace) =>
  nounsOf(trace)
    .filter(({ map }) => !isNone(trace) && !isNearlyFlat(map))
    .slice(0, MOST_THINGS),
);
