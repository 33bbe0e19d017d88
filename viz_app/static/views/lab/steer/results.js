// The questions that a painted region leads to, and what the screen and the saved files say of each answer.

import { range, remembered } from "../../../core/numbers.js";
import { watch } from "../../../core/store.js";
import { gridSide, isNone, ownTrace, shownStep } from "../../../core/traces.js";
import { isSameWord, isThing, sameWord } from "../../../core/words.js";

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
  { name: "hidden", hides: true, isControl: false, traceAt: (state) => state.hide?.after },
  { name: "control", hides: false, isControl: true, traceAt: (state) => state.steer?.control },
  { name: "hidden-control", hides: true, isControl: true, traceAt: (state) => state.hideControl?.control },
];

/** @type {(result: Result, state: State) => string} */
export function titleOf({ hides, isControl }, state) {
  const [{ only }, look] = [state, isNone(ownTrace(state)) ? "average" : "look"];
  const [verb, never] = hides ? ["Can see", "Cannot see"] : [`May ${look}`, `May not ${look}`];
  const title = only ? `${verb} only` : never;
  return isControl ? `Control: ${title.toLowerCase()} there` : `${title} here`;
}

/** @type {(state: State) => number} */
export const firstSteered = (state) => Math.min(state.steerFrom, ownTrace(state).words.length) - 1;

/**
 * The caption that a result is compared with. It came from the same encoder as the result.
 * @type {(state: State, result: Result) => Trace}
 */
export const baselineOf = (state, result) => (result.hides && state.hide?.before) || ownTrace(state);

/** @type {(state: State) => string} */
export function roundingNote(state) {
  const text = state.hide?.before?.text;
  if (text === undefined || text === ownTrace(state).text) return "";
  return ` Hiding runs this browser’s rounded encoder, and is compared with its caption of the whole photo: “${text}”.`;
}

/**
 * Unless a word was picked, a result shows the word that Before shows, or else the new noun that took its place.
 * A caption of the region alone has no such place, and its first new noun is what the region holds.
 * @type {(state: State, result: Result, trace: Trace) => number}
 */
export function resultStep(state, result, { words }) {
  const before = ownTrace(state);
  const step = shownStep(state, before);
  /** @type {(place: number, suits: (word: string) => boolean) => number | undefined} */
  const nearest = (place, suits) =>
    [...words.keys()].filter((at) => suits(words[at])).sort((a, b) => Math.abs(a - place) - Math.abs(b - place))[0];
  const picked = state.preview === null && state.picked[RESULTS.indexOf(result)];
  const found = picked
    ? picked - 1
    : (nearest(step, (word) => isSameWord(word, before.words[step])) ??
      nearest(state.only ? 0 : step, (word) => isThing(word) && !before.words.includes(word)) ??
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
  const baseline = baselineOf(state, result).words;
  if (word === "<end>") {
    const gone = String(words) !== String(baseline);
    return { text: gone ? "Another caption" : "The same caption", gone };
  }
  if (!result.hides && step < firstSteered(state)) return { text: `“${word}” came before the steering`, gone: false };
  const [said, says] = [baseline, words].map((caption) => caption.find((each) => isSameWord(each, word)));
  if (!said && !says) return { text: `No “${word}”, even with nothing hidden`, gone: false };
  return { text: `${says ? "Still" : "No longer"} says “${says ?? word}”`, gone: !says };
}

/**
 * The results on screen, or null until all of them have arrived.
 * @type {(state: State) => {result: Result, trace: Trace}[] | null}
 */
export function shownResults(state) {
  const wanted = obstacle(state) ? [] : RESULTS.filter(({ hides }) => state.hiding || !hides);
  const arrived = wanted.flatMap((result) => {
    const trace = result.traceAt(state);
    return trace ? [{ result, trace }] : [];
  });
  return arrived.length === wanted.length ? arrived : null;
}

/**
 * Why there is nothing to ask, if there is not.
 * @type {(state: State) => string | false}
 */
export const obstacle = (state) =>
  state.painted.length === 0
    ? "Paint a region on the first photo."
    : !state.only && state.painted.length === gridSide(state) ** 2 && "Leave at least one cell unpainted.";

/** @type {(app: App) => void} */
export function keepResults(app) {
  // One mask for each region, so that a request is sent again only when the region is another.
  const maskOf = remembered((/** @type {number[]} */ painted) =>
    range(gridSide(app.state) ** 2).map((cell) => painted.includes(cell)),
  );
  /** @type {(state: State, more: object) => object | false} */
  const withRegion = (state, more) => !obstacle(state) && { painted: maskOf(state.painted), only: state.only, ...more };
  /** @type {(state: State, part: string, seed: number) => object | false} */
  function hiding(state, part, seed) {
    const { model, decoding } = ownTrace(state);
    return state.hiding && withRegion(state, { model: model.name, beam: decoding.beam, part, seed });
  }
  app.keepAnswered("steer", "Steering", (state) =>
    withRegion(state, { trace: ownTrace(state), step: firstSteered(state), seed: state.controlSeed }),
  );
  // Each hidden region needs a pass of the encoder, so the painted one is shown before its control is asked for.
  app.keepAnswered("hide", "Hiding the region", (state) => hiding(state, "after", 0));
  /** @type {(state: State) => object | false | null} */
  const control = (state) => state.hide && hiding(state, "control", state.controlSeed);
  app.keepAnswered("hideControl", "Hiding a random region", control, { question: "hide" });
}

/**
 * Another word of Before drops the words that were picked in the results, and another model's caption
 * is steered from the same word. A link sets all of these at once, and is left as it is.
 * @type {(app: App) => void}
 */
export function followBefore(app) {
  let last = app.state;
  watch(
    (state) => [state.openings, state.picked, state.step, state.steerFrom, ownTrace(state)],
    () => {
      const [before, now] = [last, app.state];
      last = now;
      if (before === now || before.openings !== now.openings || before.picked !== now.picked) return;
      const moves = now.steerFrom > 1 && ownTrace(before) !== ownTrace(now);
      const steerFrom = moves ? sameWord(ownTrace(before), firstSteered(before), ownTrace(now)) + 1 : now.steerFrom;
      app.set({ picked: [], steerFrom });
    },
  );
}
