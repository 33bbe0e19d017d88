// The word that an experiment opens on. At "a", every cell gives the same answer, so there is nothing to see.

import { ownTrace } from "../../core/traces.js";

/** @import { State } from "../../core/state.js" */
/** @import { Trace } from "../../core/types.js" */

const NOT_A_THING = new Set(
  `a an the this there some several many its his her their is are has and with of in on at to up from by next
  one two three four five group couple pair herd bunch close closeup view picture photo image top front
  small little large big tall long young old adult baby cute fluffy furry dark light bright colorful wooden
  german polar teddy electric
  black white grey gray brown tan red orange yellow green blue purple pink golden <end>`.split(/\s+/),
);

/**
 * Whether a caption's word is a noun, as far as a list of the usual other words can tell.
 * @type {(word: string) => boolean}
 */
export const isThing = (word) => !NOT_A_THING.has(word) && !/...(ing|ed)$/.test(word);

/**
 * The caption's first noun. Failing that, the word with the widest gate.
 * @type {(trace: Trace) => number}
 */
export function subjectStep({ words, beta }) {
  const first = words.findIndex(isThing);
  return first >= 0 ? first : beta.indexOf(Math.max(...beta));
}

/** @type {(state: State) => Partial<State>} */
export const openingOnSubject = (state) => ({ step: subjectStep(ownTrace(state)) });
