// State → `Screen` → state. Words count from 1 here, as on the page.

import { range } from "./numbers.js";
import { choiceSetting, flagSetting, wholeNumber } from "./settings.js";
import { DEFAULT_BEAM } from "./state.js";
import { choosingModel } from "./traces.js";
import { subjectStep } from "./words.js";

/**
 * The one description of what is on screen. The address, a saved viewer and a lesson step are all one of these.
 * This file has the keys that all views share, and a view adds those of its `settings`.
 * @typedef {Record<string, string>} Screen
 */

/** The `word` of the summary picture. */
export const ALL_WORDS = "all";

/** @type {Record<string, Setting>} */
export const LOOK_SETTINGS = {
  colours: choiceSetting("colours", ["veil", "heat", "photo", "spotlight"]),
  smooth: flagSetting("smooth"),
  opacity: choiceSetting(
    "opacity",
    range(21).map((part) => part / 20),
  ),
  scale: choiceSetting("scale", ["shared", "word"]),
};

/** @type {(values: Record<string, unknown>) => Screen} */
export const asScreen = (values) =>
  Object.fromEntries(
    Object.entries(values)
      .filter(([, value]) => value != null)
      .map(([key, value]) => [key, String(value)]),
  );

/** @type {(settings: Record<string, Setting>, state: State) => Screen} */
export const writeSettings = (settings, state) =>
  asScreen(Object.fromEntries(Object.entries(settings).map(([key, { write }]) => [key, write(state)])));

/** @type {(settings: Record<string, Setting>, screen: Screen, state: State) => Partial<State>} */
const parsed = (settings, screen, state) =>
  Object.assign({}, ...Object.entries(settings).map(([key, { read }]) => read(screen[key], state)));

/**
 * Only the settings that the screen names. The others keep their values.
 * @type {(view: View, screen: Screen, state: State) => Partial<State>}
 */
export const givenSettings = ({ settings = {} }, screen, state) =>
  parsed(Object.fromEntries(Object.entries(settings).filter(([key]) => key in screen)), screen, state);

/** @type {(state: State) => Screen} */
export const lookScreen = (state) => writeSettings(LOOK_SETTINGS, state);

/** @type {(screen: Screen, state: State) => Partial<State>} */
export const lookState = (screen, state) => parsed(LOOK_SETTINGS, screen, state);

/**
 * A caption that is playing has no word.
 * @type {(state: State, view: View) => Screen}
 */
export function screenOf(state, view) {
  return asScreen({
    example: state.example,
    photo: state.photo,
    view: view.name,
    model: state.model,
    beam: state.beam === DEFAULT_BEAM ? null : state.beam,
    sentence: state.followed?.[0].decoding.sentence,
    ...lookScreen(state),
    ...writeSettings(view.settings ?? {}, state),
    word: state.playing ? null : state.overview ? ALL_WORDS : (state.linkedWord ?? state.step + 1),
  });
}

/**
 * The step that a screen's `word` names, or −1.
 * @type {(word: string, words: string[]) => number}
 */
export function stepOfWord(word, words) {
  const step = (wholeNumber(word, 1, Infinity) ?? words.indexOf(word) + 1) - 1;
  return words.length ? Math.min(step, words.length - 1) : step;
}

/**
 * The state that shows `screen` in `view`, given a state that already holds the screen's photo and sentence.
 * `word` may be a number, the word itself, or ALL_WORDS.
 * @type {(screen: Screen, view: View, loaded: State) => State}
 */
export function stateFor(screen, view, loaded) {
  let state = { ...loaded, view: view.name, ...choosingModel(loaded, screen.model ?? loaded.model) };
  state = { ...state, ...view.entering?.(state, screen) };
  state = { ...state, ...givenSettings(view, screen, state) };
  const words = view.traceAt?.(state).words ?? [];
  if (screen.word === ALL_WORDS) state = { ...state, playing: false, step: subjectStep({ words }) };
  else if (screen.word) {
    const step = stepOfWord(screen.word, words);
    state = { ...state, linkedWord: screen.word };
    if (step >= 0) return { ...state, step, playing: false, overview: null };
  }
  if (!view.summarises || !state.overview) return { ...state, overview: null };
  return { ...state, overview: state.playing ? "photo" : "summary" };
}

/**
 * Every setting of a view at its initial value.
 * @type {(view: View, state: State) => Partial<State>}
 */
export const initialSettings = (view, state) => parsed(view.settings ?? {}, {}, state);

/** @type {(screen: Screen) => string} */
export const hashOf = (screen) => `#${new URLSearchParams(screen)}`;

/** @type {(hash: string) => Screen} */
export const readHash = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
