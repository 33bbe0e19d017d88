// Playback and the keyboard.

import { advanceLesson, isVeiled } from "../core/lesson.js";
import { clamp } from "../core/numbers.js";
import { pinnedStep } from "../core/traces.js";
import { pin } from "./player.js";

/** @import { App, Scope } from "../core/contracts.js" */
/** @import { Trace } from "../core/types.js" */

const WORD_MILLISECONDS = 850;

/** @type {(app: App) => Trace | undefined} */
const activeTrace = ({ state, viewNamed }) => (isVeiled(state) ? undefined : viewNamed(state.view).traceAt?.(state));

/** @type {(app: App, scope: Scope) => void} */
export function playback(app, scope) {
  let timer = 0;
  scope.watch(
    (state) => [state.playing, state.view, state.scene],
    (playing, view) => {
      clearInterval(timer);
      if (playing && app.viewNamed(view).still) app.set({ playing: false });
      else if (playing) {
        timer = setInterval(() => {
          const trace = activeTrace(app);
          if (trace) app.set({ step: (pinnedStep(app.state, trace) + 1) % trace.words.length });
        }, WORD_MILLISECONDS);
      }
    },
  );
}

/** @type {(app: App, event: KeyboardEvent, tabbed: boolean) => void} */
function onKey(app, event, tabbed) {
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
  else if (move && trace) pin(app, clamp(pinnedStep(state, trace) + move, 0, trace.words.length - 1));
  else if (key === " " && trace && !spaceIsTaken) app.set({ playing: !state.playing, preview: null });
  else if (key === "c" && trace && !target.matches("select"))
    app.set({ colours: state.colours === "photo" ? "heat" : "photo" });
  else return;
  event.preventDefault();
}

/** @param {App} app */
export function listenToKeys(app) {
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false));
  document.addEventListener("keydown", (event) => (event.key === "Tab" ? (tabbed = true) : onKey(app, event, tabbed)));
}
