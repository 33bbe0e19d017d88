// What the view says of each model, and which of its words it pictures.

import { mapsOf } from "../../core/maps.js";
import { nounsOf } from "../../core/summary.js";
import { isNone } from "../../core/traces.js";

/** @import { Thing } from "../../core/summary.js" */

/** @type {(trace: Trace) => number} */
export const sharpnessOf = (trace) => trace.decoding.sharpness ?? 1;

/** @type {(sharpness: number) => string} */
export const printSharpness = (sharpness) => sharpness.toLocaleString("en");

/** @type {(trace: Trace) => {title: string, reads: string}} */
export function readingOf(trace) {
  if (isNone(trace)) return { title: "Without attention", reads: "It reads one fixed average." };
  const sharpness = sharpnessOf(trace);
  if (sharpness === 1) return { title: "With attention", reads: "Each word reads a blend of its own." };
  const reads = sharpness < 1 ? "Its blends are flatter than it learned." : "Its blends are narrower than it learned.";
  return {
    title: `At sharpness ${printSharpness(sharpness)}`,
    reads: sharpness === 0 ? "Now it too reads the average." : reads,
  };
}

/**
 * What is pictured: with attention, the word at `step` by its whole name and the first other thing, in the caption's
 * order. Without it, every word has the same picture.
 * @type {(trace: Trace, step: number) => Thing[]}
 */
export function picturedThings(trace, step) {
  /** @type {(at: number) => Thing} */
  const word = (at) => ({ name: trace.words[at], steps: [at], map: mapsOf(trace)[at] });
  if (isNone(trace)) return [{ ...word(0), name: "every word" }];
  const things = [...nounsOf(trace), ...[...trace.words.keys()].map(word)];
  const chosen = things.find(({ steps }) => steps.includes(step)) ?? things[0];
  const other = things.find(({ steps }) => !chosen.steps.includes(steps[0])) ?? chosen;
  return [chosen, other].sort((a, b) => a.steps[0] - b.steps[0]);
}
