// Keeps the chosen word when the caption changes.

import { isComplete } from "./jobs.js";
import { stepOfWord } from "./screen.js";
import { sameWord, subjectStep } from "./words.js";

/**
 * A link's word stops applying when the visitor makes a choice, or when the view's results have all arrived.
 * @type {(after: State, patch: Partial<State>) => boolean}
 */
const dropsLinkedWord = (after, patch) =>
  ["step", "view", "model"].some((key) => key in patch) || ("status" in patch && isComplete(after));

/**
 * The state after `patch`. A screen of the whole caption names no word, so there the word is always the first noun.
 * @type {(before: State, patch: Partial<State>, viewNamed: (name: string) => View) => State}
 */
export function keepingPlace(before, patch, viewNamed) {
  const after = patched(before, patch, viewNamed);
  const trace = after.overview && after.scene && viewNamed(after.view).traceAt?.(after);
  return trace ? { ...after, step: subjectStep(trace), chosenWord: null } : after;
}

/**
 * Choosing a word leaves the summary, and a new caption keeps the word by its meaning.
 * @type {(before: State, patch: Partial<State>, viewNamed: (name: string) => View) => State}
 */
function patched(before, patch, viewNamed) {
  const after = { ...before, ...patch };
  if (!("linkedWord" in patch) && dropsLinkedWord(after, patch)) after.linkedWord = null;
  if ("step" in patch && !("chosenWord" in patch)) after.chosenWord = null;
  if ("overview" in patch || !before.scene) return after;
  if ("step" in patch) return { ...after, overview: null };

  if (!viewNamed(after.view).summarises) after.overview = null;
  if (after.overview === "summary" && after.playing) return { ...after, overview: null, step: 0, chosenWord: null };
  if (after.overview === "photo" && !after.playing) after.overview = "summary";

  const [from, to] = [before, after].map((state) => viewNamed(state.view).traceAt?.(state));
  if (!from || !to || from === to) return after;
  const linked = after.linkedWord === null ? -1 : stepOfWord(after.linkedWord, to.words);
  if (linked >= 0) return { ...after, step: linked, playing: false };
  if (after.playing || String(from.words) === String(to.words)) return after;
  return { ...after, ...sameWordIn(to, from, before), preview: null };
}

/**
 * The search always starts from the word that the visitor chose, so a caption that lacks it does not lose it.
 * @type {(to: Trace, from: Trace, state: State) => Partial<State>}
 */
export function sameWordIn(to, from, state) {
  const chosenWord = state.chosenWord ?? { words: from.words, step: state.step };
  return { chosenWord, step: sameWord(chosenWord, chosenWord.step, to) };
}
