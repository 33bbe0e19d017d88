// Playback and the keyboard.

import { advanceLesson, isViewHidden } from "../core/lesson.js";
import { clamp } from "../core/numbers.js";
import { track, watch } from "../core/store.js";
import { pinnedStep } from "../core/traces.js";
import { every, listen } from "./dom.js";
import { pin } from "./player.js";

const WORD_MILLISECONDS = 850;

/** @type {(app: App) => Trace | undefined} */
const activeTrace = ({ state, viewNamed }) =>
  isViewHidden(state) ? undefined : viewNamed(state.view).traceAt?.(state);

/** @param {App} app */
function playNext(app) {
  const { state } = app;
  const trace = activeTrace(app);
  if (!trace) return;
  const step = state.overview ? 0 : pinnedStep(state, trace) + 1;
  if (step === trace.words.length && app.viewNamed(state.view).summarises)
    app.set({ overview: "summary", playing: false });
  else app.set({ step: step % trace.words.length });
}

/** @type {(app: App) => void} */
export function playback(app) {
  watch(
    (state) => [state.playing, state.view, state.openings],
    (playing, view) => {
      if (playing && app.viewNamed(view).still) app.set({ playing: false });
      else if (playing) every(WORD_MILLISECONDS, () => playNext(app));
    },
  );
}

/**
 * The whole caption's picture comes before the first word, and after the last.
 * @type {(app: App, trace: Trace, move: number) => number}
 */
function stepAfter({ state }, trace, move) {
  const last = trace.words.length - 1;
  if (state.overview) return move > 0 ? 0 : last;
  return clamp(pinnedStep(state, trace) + move, 0, last);
}

/** @type {(app: App, event: KeyboardEvent, tabbed: boolean, painted: Look["colours"]) => void} */
function onKey(app, event, tabbed, painted) {
  const { state } = app;
  const { key } = event;
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || target.closest("dialog")) return;
  const page = { PageDown: 1, PageUp: -1 }[key];
  // A clicker sends these two keys, and must work wherever the focus was left.
  if (!page && target.closest("textarea, input:not([type=range], [type=checkbox])")) return;
  const move = page ?? (target.matches("[type=range]") ? null : { ArrowRight: 1, ArrowLeft: -1 }[key]);
  const trace = activeTrace(app);
  // Space presses a control that was reached by keyboard. After a click, it plays.
  const spaceIsTaken = tabbed && target.matches("button:not(.sat-word), summary, select, [type=checkbox]");
  if (page && state.lesson !== null) advanceLesson(app, page);
  else if (move && trace) pin(app, stepAfter(app, trace, move));
  else if (key === " " && trace && !spaceIsTaken) app.set({ playing: !state.playing, preview: null });
  else if (key.toLowerCase() === "c" && trace && !target.matches("select"))
    app.set({ colours: state.colours === "photo" ? painted : "photo" });
  else return;
  event.preventDefault();
}

/** @type {(app: App, within: EventTarget) => void} */
export function listenToKeys(app, within) {
  let tabbed = false;
  /** @type {Look["colours"]} */
  let painted = "veil";
  track(({ colours }) => colours !== "photo" && (painted = colours));
  listen(within, "pointerdown", () => (tabbed = false));
  listen(within, "keydown", (event) => (event.key === "Tab" ? (tabbed = true) : onKey(app, event, tabbed, painted)));
}
