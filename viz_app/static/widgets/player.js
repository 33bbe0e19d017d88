// Moving through a caption: its words, the slider, and the filmstrip.

import { mapsOf } from "../core/maps.js";
import { clamp } from "../core/numbers.js";
import { shownOverview, shownStep, showsSummary } from "../core/traces.js";
import { subjectStep } from "../core/words.js";
import { paintSteeredStep } from "../draw/attention.js";
import { paintPhoto } from "../draw/canvas.js";
import { slider } from "./controls.js";
import { button, el, fill, scrollSidewaysTo, svg, synced } from "./dom.js";
import { lookOf, shaped, THUMBNAIL } from "./panels.js";

/** @import { App, Content, Scope } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

/** @typedef {(element: HTMLElement, trace: Trace, step: number) => void} Decorate */

const [PLAY_ICON, PAUSE_ICON] = ["M4 2l10 6-10 6z", "M3 2h4v12H3zM9 2h4v12H9z"];
const TREMOR_PIXELS = 8;
const LONG_CAPTION = 40; // words. A longer one is set smaller, and scrolls.

/**
 * The word whose map is on screen, or −1.
 * @type {(state: State, trace: Trace) => number}
 */
const litStep = (state, trace) => (shownOverview(state) ? -1 : shownStep(state, trace));

/** @type {(app: App, step: number) => void} */
export const pin = (app, step) => app.set({ step, preview: null, playing: false, cell: null });

/** @type {(app: App, step: number, onclick?: () => unknown, hover?: boolean) => import("./dom.js").Attributes} */
export function choosesWord(app, step, onclick = () => pin(app, step), hover = true) {
  if (!hover) return { onclick };
  // Only moving onto a word shows it. A pointer that rests there, or that the page moves under, leaves the keys alone.
  /** @type {PointerEvent | null} */
  let entry = null;
  return {
    onclick() {
      entry = null;
      onclick();
    },
    onpointerenter: (event) => (entry = event.pointerType === "touch" ? null : event),
    onpointermove({ clientX, clientY }) {
      const moved = entry && Math.hypot(clientX - entry.clientX, clientY - entry.clientY);
      if (moved === null || (moved > 0 && moved < TREMOR_PIXELS)) return;
      entry = null;
      app.set({ preview: step });
    },
    onpointerleave: () => app.state.preview === null || app.set({ preview: null }),
  };
}

/**
 * @param {App} app
 * @param {Scope} scope
 * @param {(state: State) => Trace} traceAt
 * @param {object} [options]
 * @param {boolean} [options.main] only a view's main caption has data-step
 * @param {Decorate} [options.decorate] may add to each word
 * @param {(step: number) => unknown} [options.choose] what a click does, in place of pinning the word
 * @param {boolean} [options.hover] whether pointing at a word shows it
 * @param {(state: State) => number} [options.shown] the word that is lit
 */
export function caption(app, scope, traceAt, options = {}) {
  const { main = true, decorate, choose, hover = true, shown = (state) => litStep(state, traceAt(state)) } = options;
  const line = el("p.caption", { role: "group", "aria-label": "Caption", dir: "auto" });
  /** @type {HTMLElement[]} */
  let words = [];
  scope.watch(
    (state) => [traceAt(state)],
    (trace) => {
      words = trace.words.map((word, step) => {
        const element = el(
          "button.word",
          { ...choosesWord(app, step, choose && (() => choose(step)), hover), "data-step": main && step },
          word,
        );
        element.classList.toggle("sat-end", word === "<end>");
        element.classList.toggle("sat-unknown", Boolean(trace.unknown?.[step]));
        element.classList.toggle("sat-joined", /^['’]/.test(word));
        if (trace.unknown?.[step]) element.title = "Outside the vocabulary: the model sees <unk>";
        decorate?.(element, trace, step);
        return element;
      });
      line.classList.toggle("sat-long", words.length > LONG_CAPTION);
      fill(line, words, trace.truncated && el("span.note", "… cut short"));
    },
  );
  scope.watch(
    (state) => [traceAt(state), shown(state), state.playing && state.preview === null && state.cell === null],
    (_, lit, playing) => {
      words.forEach((element, step) => {
        element.setAttribute("aria-current", String(step === lit));
        element.classList.toggle("sat-ahead", playing && step > lit);
      });
      if (words.length > LONG_CAPTION && app.state.preview === null)
        requestAnimationFrame(() => words[lit]?.scrollIntoView({ block: "nearest" }));
    },
  );
  scope.watch(
    (state) => [traceAt(state), state.cell],
    (trace, cell) => {
      // A word lights up from uniform attention to the most that any word paid here.
      const here = mapsOf(trace).map((map) => (cell === null ? 0 : map[cell]));
      const most = Math.max(3, ...here);
      for (const [step, { style }] of words.entries())
        style.setProperty("--glow", clamp((here[step] - 1) / (most - 1), 0, 1).toFixed(2));
    },
  );
  return line;
}

/** @type {(app: App, scope: Scope, traceAt: (state: State) => Trace, ...more: Content[]) => HTMLElement} */
export function transport(app, scope, traceAt, ...more) {
  const icon = synced(scope, svg("path"), ({ playing }) => ({ d: playing ? PAUSE_ICON : PLAY_ICON }));
  const onclick = () => app.set({ playing: !app.state.playing, preview: null });
  const play = el("button.play", { onclick }, svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, icon));
  synced(scope, play, ({ playing }) => ({ "aria-label": playing ? "Pause" : "Play" }));
  /** @type {(state: State) => import("./dom.js").Attributes} */
  function position(state) {
    const [{ words }, step, overview] = [traceAt(state), shownStep(state, traceAt(state)), shownOverview(state)];
    const max = words.length - 1;
    const text = overview ? "The whole caption" : `${words[step]}, word ${step + 1} of ${words.length}`;
    return { max, value: overview ? { photo: 0, summary: max }[overview] : step, "aria-valuetext": text };
  }
  const words = slider(scope, "Word", (step) => pin(app, step), position);
  return el("div.transport", play, words, more);
}

/**
 * Goes back to the whole caption's picture, in a view that `summarises`.
 * @type {(app: App, scope: Scope, label: string, traceAt: (state: State) => Trace) => HTMLElement}
 */
export function overviewButton(app, scope, label, traceAt) {
  const element = button(label, () =>
    app.set({ overview: "summary", playing: false, step: subjectStep(traceAt(app.state)) }),
  );
  return synced(scope, element, (state) => ({ "aria-pressed": showsSummary(state) }));
}

/**
 * `top(state, map)` is the top of the scale for one map.
 * @type {(app: App, scope: Scope, traceAt: (state: State) => Trace, top: (state: State, map: number[]) => number) => HTMLElement}
 */
export function filmstrip(app, scope, traceAt, top) {
  const strip = shaped(scope, el("div.filmstrip", { role: "group", tabindex: 0, "aria-label": "One map per word" }));
  // Another model may have a thousand words, so a frame is drawn only when it scrolls into sight.
  const unpainted = new IntersectionObserver(
    (entries) => {
      const trace = traceAt(app.state);
      for (const { target } of entries.filter(({ isIntersecting, target }) => isIntersecting && target.isConnected)) {
        const step = [...strip.children].indexOf(target);
        const context = paintPhoto(/** @type {HTMLCanvasElement} */ (target.firstChild), app.state.scene, THUMBNAIL);
        paintSteeredStep(context, trace, step, top(app.state, mapsOf(trace)[step]), app.state);
        unpainted.unobserve(target);
      }
    },
    { root: strip },
  );
  scope.onEnd(() => unpainted.disconnect());
  scope.watch(
    (state) => [traceAt(state), state.scale, ...lookOf(state)],
    ({ words }) => {
      const frames = words.map((word, step) =>
        el(
          "button.frame",
          { ...choosesWord(app, step), tabindex: -1 },
          el("canvas.photo", { "aria-hidden": "true" }),
          el("span.clip", word),
        ),
      );
      fill(strip, frames);
      unpainted.disconnect();
      for (const frame of frames) unpainted.observe(frame);
    },
  );
  scope.watch(
    (state) => [litStep(state, traceAt(state)), traceAt(state), state.scale, ...lookOf(state)],
    (shown) => {
      for (const [step, frame] of [...strip.children].entries())
        frame.setAttribute("aria-current", String(step === shown));
      // Reading the layout forces it, so that waits for the frame that would do it anyway.
      if (app.state.preview === null) requestAnimationFrame(() => scrollSidewaysTo(strip.children[shown]));
    },
  );
  return strip;
}
