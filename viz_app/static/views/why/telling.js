// What the view says of two captions, and which of their words it pictures.

import { isNone } from "../../core/traces.js";
import { isSameWord, isThing } from "../../core/words.js";

/** @import { Trace } from "../../core/types.js" */

/** @type {(trace: Trace) => number} */
export const sharpnessOf = (trace) => trace.decoding.sharpness ?? 1;

/** @type {(sharpness: number) => string} */
export const printSharpness = (sharpness) => sharpness.toLocaleString("en");

/** @type {(trace: Trace) => {title: string, reads: string}} */
export function readingOf(trace) {
  if (isNone(trace)) return { title: "Without attention", reads: "Every word reads one fixed average." };
  const sharpness = sharpnessOf(trace);
  if (sharpness === 1) return { title: "With attention", reads: "Each word reads a blend of its own." };
  const reads = sharpness < 1 ? "Its blends are flatter than it learned." : "Its blends are narrower than it learned.";
  return {
    title: `At sharpness ${printSharpness(sharpness)}`,
    reads: sharpness === 0 ? "Now it too reads the average." : reads,
  };
}

/**
 * The two words that are pictured, in the caption's order: `step`, and the first other thing that is named.
 * @type {(trace: Trace, step: number) => number[]}
 */
export function picturedSteps({ words }, step) {
  const others = [...words.keys()].filter((other) => other !== step);
  return [step, others.find((other) => isThing(words[other])) ?? others[0] ?? step].sort((a, b) => a - b);
}

/**
 * The things that `trace` names and `other` does not.
 * @type {(trace: Trace, other: Trace) => string[]}
 */
export const namedOnlyBy = (trace, other) =>
  [...new Set(trace.words)].filter((word) => isThing(word) && !other.words.some((said) => isSameWord(said, word)));

/**
 * The page cannot tell which caption is true, so it says only how they differ.
 * @type {(none: Trace, soft: Trace) => string}
 */
export function verdictOf(none, soft) {
  if (none.text === soft.text) return "Here both write the same caption: on this photo, the average was enough.";
  const differences = /** @type {const} */ ([
    ["with", namedOnlyBy(soft, none)],
    ["without", namedOnlyBy(none, soft)],
  ]).flatMap(([kind, things]) =>
    things.length ? `Only ${kind} attention: ${things.map((thing) => `“${thing}”`).join(", ")}.` : [],
  );
  return differences.length
    ? `${differences.join(" ")} Which caption fits the photo?`
    : "Here both name the same things, so attention gains little on this photo.";
}
