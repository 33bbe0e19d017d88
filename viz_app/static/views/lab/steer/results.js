// The captions that a painted region leads to, and what the screen and the saved files say of each.

import { ownTrace, shownStep } from "../../../core/traces.js";
import { isSameWord, isThing } from "../../../core/words.js";

/** @import { State } from "../../../core/state.js" */
/** @import { Trace } from "../../../core/types.js" */

/**
 * @typedef {object} Result
 * @property {string} name
 * @property {boolean} hides
 * @property {boolean} isControl
 * @property {(state: State) => Trace | null | undefined} traceAt
 */

/** @type {Result[]} */
export const RESULTS = [
  { name: "after", hides: false, isControl: false, traceAt: (state) => state.steer?.after },
  { name: "hidden", hides: true, isControl: false, traceAt: (state) => state.hide },
  { name: "control", hides: false, isControl: true, traceAt: (state) => state.steer?.control },
  { name: "hidden-control", hides: true, isControl: true, traceAt: (state) => state.hideControl },
];

/** @type {(result: Result, only: boolean) => string} */
export function titleOf({ hides, isControl }, only) {
  const [verb, never] = hides ? ["Can see", "Cannot see"] : ["May look", "May not look"];
  const title = only ? `${verb} only` : never;
  return isControl ? `Control: ${title.toLowerCase()} there` : `${title} here`;
}

/** @type {(state: State) => number} */
export const firstSteered = (state) => Math.min(state.steerFrom, ownTrace(state).words.length) - 1;

/**
 * Unless a word was picked, a result shows the word that Before shows, or else the new noun that took its place.
 * @type {(state: State, result: Result, trace: Trace) => number}
 */
export function resultStep(state, result, { words }) {
  const before = ownTrace(state);
  const step = shownStep(state, before);
  /** @type {(suits: (word: string) => boolean) => number | undefined} */
  const nearest = (suits) =>
    [...words.keys()].filter((at) => suits(words[at])).sort((a, b) => Math.abs(a - step) - Math.abs(b - step))[0];
  const picked = state.preview === null && state.picked[RESULTS.indexOf(result)];
  const found = picked
    ? picked - 1
    : (nearest((word) => isSameWord(word, before.words[step])) ??
      nearest((word) => isThing(word) && !before.words.includes(word)) ??
      step);
  return Math.min(found, words.length - 1);
}

/**
 * What became of the word that Before shows.
 * @type {(state: State, result: Result, trace: Trace) => {text: string, gone: boolean}}
 */
export function verdictOf(state, result, { words }) {
  const before = ownTrace(state);
  const step = shownStep(state, before);
  const word = before.words[step];
  if (word === "<end>") {
    const gone = String(words) !== String(before.words);
    return { text: gone ? "Another caption" : "The same caption", gone };
  }
  if (!result.hides && step < firstSteered(state)) return { text: `“${word}” came before the steering`, gone: false };
  const gone = !words.some((said) => isSameWord(said, word));
  return { text: `${gone ? "No longer" : "Still"} says “${word}”`, gone };
}

/**
 * Those that have arrived.
 * @type {(state: State) => {result: Result, trace: Trace}[]}
 */
export const shownResults = (state) =>
  RESULTS.flatMap((result) => {
    const trace = result.traceAt(state);
    return trace ? [{ result, trace }] : [];
  });
