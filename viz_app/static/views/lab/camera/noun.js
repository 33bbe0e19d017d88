// Finding the word to keep in a frame's caption.

import { percent } from "../../../core/wording.js";
import { findWord, subjectStep } from "../../../core/words.js";

/** @import { Trace } from "../../../core/types.js" */

/**
 * Where the caption has the noun, or else where the noun came nearest to being said.
 * @type {(trace: Trace, kept: {noun: string, nth: number}) => {step: number | null, finding: string}}
 */
export function findNoun(trace, { noun, nth }) {
  const { words, alternatives } = trace;
  const first = noun ? findWord(trace, noun) : subjectStep(trace);
  if (first >= 0) {
    const step =
      [...words.keys()]
        .filter((at) => words[at] === words[first])
        .slice(0, nth)
        .at(-1) ?? first;
    return { step, finding: `The map is where it looked for “${words[step]}”.` };
  }
  const odds = alternatives.map(
    (ranking) => ranking[findWord({ words: ranking.map(([word]) => word) }, noun)]?.[1] ?? 0,
  );
  const nearest = odds.indexOf(Math.max(...odds));
  if (!odds[nearest])
    return { step: null, finding: `“${noun}” was never among its likeliest words in this frame, so there is no map.` };
  return {
    step: nearest,
    finding: `It gave “${noun}” ${percent(odds[nearest])}, but said “${words[nearest]}”. The map is where it looked then.`,
  };
}
