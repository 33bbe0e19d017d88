// The visitor's place in a caption, when something else changes.

import { stepOfWord } from "./screen.js";
import { sameWord } from "./words.js";

/** @import { View } from "./contracts.js" */
/** @import { State } from "./state.js" */

/**
 * A link has had its say once the visitor chooses, or all of its answers have come.
 * @type {(after: State, patch: Partial<State>) => boolean}
 */
const endsLink = ({ status, error }, patch) =>
  ["step", "view", "model"].some((key) => key in patch) ||
  ("status" in patch && !error && Object.entries(status).every(([channel, text]) => !text || channel === "models"));

/**
 * The state after `patch`. Choosing a word leaves the summary, and a new caption keeps the word by its meaning.
 * @type {(before: State, patch: Partial<State>, viewNamed: (name: string) => View) => State}
 */
export function keepingPlace(before, patch, viewNamed) {
  const after = { ...before, ...patch };
  if (!("linkedWord" in patch) && endsLink(after, patch)) after.linkedWord = null;
  if ("overview" in patch || !before.scene) return after;
  if ("step" in patch) return { ...after, overview: null };

  if (!viewNamed(after.view).summarises) after.overview = null;
  if (after.overview === "summary" && after.playing) return { ...after, overview: null, step: 0 };
  if (after.overview === "photo" && !after.playing) after.overview = "summary";

  const [from, to] = [before, after].map((state) => viewNamed(state.view).traceAt?.(state));
  if (!from || !to || from === to) return after;
  const linked = after.linkedWord === null ? -1 : stepOfWord(after.linkedWord, to.words);
  if (linked >= 0) return { ...after, step: linked, playing: false };
  if (after.playing || String(from.words) === String(to.words)) return after;
  return { ...after, step: sameWord(from, before.step, to), preview: null };
}
