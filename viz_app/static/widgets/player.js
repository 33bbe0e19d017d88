// Moving through a caption: its words, the slider, and the filmstrip.

import { mapsOf } from "../core/maps.js";
import { clamp } from "../core/numbers.js";
import { onEnd, track } from "../core/store.js";
import { shownOverview, shownStep, showsSummary } from "../core/traces.js";
import { subjectStep } from "../core/words.js";
import { paintStep } from "../draw/attention.js";
import { paintPhoto } from "../draw/canvas.js";
import { slider } from "./controls.js";
import { button, el, rebuilt, scrollSidewaysTo, svg, synced } from "./dom.js";
import { lookOf, shaped, THUMBNAIL } from "./panels.js";

/** @typedef {(element: HTMLElement, trace: Trace, step: number, state: State) => void} Decorate */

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
 * @param {(state: State) => Trace} traceAt
 * @param {object} [options]
 * @param {boolean} [options.main] only a view's main caption has data-step
 * @param {Decorate} [options.decorate] may add to each word
 * @param {(step: number) => unknown} [options.choose] what a click does, in place of pinning the word
 * @param {boolean} [options.hover] whether pointing at a word shows it
 * @param {(state: State) => number} [options.shown] the word that is lit
 */
export function caption(app, traceAt, options = {}) {
  const { main = true, decorate, choose, hover = true, shown = (state) => litStep(state, traceAt(state)) } = options;
  const line = el("p.caption", { role: "group", "aria-label": "Caption", dir: "auto" });
  /** @param {Trace} trace */
  function build(trace) {
    const words = trace.words.map((word, step) => {
      const unknown = trace.unknown?.[step];
      const attributes = {
        ...choosesWord(app, step, choose && (() => choose(step)), hover),
        "data-step": main && step,
        ".end": word === "<end>",
        ".unknown": unknown,
        ".joined": /^['’]/.test(word),
        title: unknown && "Outside the vocabulary: the model sees <unk>",
      };
      return el("button.word", attributes, word);
    });
    line.classList.toggle("sat-long", words.length > LONG_CAPTION);
    track((state) => words.map((element, step) => decorate?.(element, trace, step, state)));
    track((state) => {
      const [lit, playing] = [shown(state), state.playing && state.preview === null && state.cell === null];
      for (const [step, element] of words.entries()) {
        element.setAttribute("aria-current", String(step === lit));
        element.classList.toggle("sat-ahead", playing && step > lit);
      }
      if (words.length > LONG_CAPTION && state.preview === null)
        requestAnimationFrame(() => words[lit]?.scrollIntoView({ block: "nearest" }));
    });
    track(({ cell }) => {
      // A word lights up from uniform attention to the most that any word paid here.
      const here = mapsOf(trace).map((map) => (cell === null ? 0 : map[cell]));
      const most = Math.max(3, ...here);
      for (const [step, { style }] of words.entries())
        style.setProperty("--glow", clamp((here[step] - 1) / (most - 1), 0, 1).toFixed(2));
    });
    return [words, trace.truncated && el("span.note", "… cut short")];
  }
  return rebuilt(line, (/** @type {State} */ state) => [traceAt(state)], build);
}

/** @type {(app: App, traceAt: (state: State) => Trace, ...more: Content[]) => HTMLElement} */
export function transport(app, traceAt, ...more) {
  const icon = synced(svg("path"), ({ playing }) => ({ d: playing ? PAUSE_ICON : PLAY_ICON }));
  const onclick = () => app.set({ playing: !app.state.playing, preview: null });
  const play = el("button.play", { onclick }, svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, icon));
  synced(play, ({ playing }) => ({ "aria-label": playing ? "Pause" : "Play" }));
  /** @type {(state: State) => import("./dom.js").Attributes} */
  function position(state) {
    const [{ words }, step, overview] = [traceAt(state), shownStep(state, traceAt(state)), shownOverview(state)];
    const max = words.length - 1;
    const text = overview ? "The whole caption" : `${words[step]}, word ${step + 1} of ${words.length}`;
    return { max, value: overview ? { photo: 0, summary: max }[overview] : step, "aria-valuetext": text };
  }
  const words = slider("Word", (step) => pin(app, step), position);
  return el("div.transport", play, words, more);
}

/**
 * Goes back to the whole caption's picture, in a view that `summarises`.
 * @type {(app: App, label: string, traceAt: (state: State) => Trace) => HTMLElement}
 */
export function overviewButton(app, label, traceAt) {
  const element = button(label, () =>
    app.set({ overview: "summary", playing: false, step: subjectStep(traceAt(app.state)) }),
  );
  return synced(element, (state) => ({ "aria-pressed": showsSummary(state) }));
}

/** @type {(label: string, attributes: import("./dom.js").Attributes, canvas: HTMLElement) => HTMLElement} */
export const frame = (label, attributes, canvas) => el("button.frame", attributes, canvas, el("span.clip", label));

/**
 * `top(state, map)` is the top of the scale for one map.
 * @type {(app: App, traceAt: (state: State) => Trace, top: (state: State, map: number[]) => number) => HTMLElement}
 */
export function filmstrip(app, traceAt, top) {
  const strip = shaped(el("div.filmstrip", { role: "group", tabindex: 0, "aria-label": "One map per word" }));
  return rebuilt(
    strip,
    (state) => [traceAt(state), state.scale, ...lookOf(state)],
    (trace) => {
      const frames = trace.words.map((word, step) =>
        frame(word, { ...choosesWord(app, step), tabindex: -1 }, el("canvas.photo", { "aria-hidden": "true" })),
      );
      // Another model may have a thousand words, so a frame is drawn only when it scrolls into sight.
      /** @param {IntersectionObserverEntry[]} entries */
      function paint(entries) {
        for (const { target } of entries.filter(({ isIntersecting, target }) => isIntersecting && target.isConnected)) {
          const step = [...strip.children].indexOf(target);
          const context = paintPhoto(/** @type {HTMLCanvasElement} */ (target.firstChild), app.state.scene, THUMBNAIL);
          paintStep(context, trace, step, top(app.state, mapsOf(trace)[step]), app.state);
          unpainted.unobserve(target);
        }
      }
      const unpainted = new IntersectionObserver(paint, { root: strip });
      for (const each of frames) unpainted.observe(each);
      onEnd(() => unpainted.disconnect());
      track((state) => {
        const shown = litStep(state, trace);
        for (const [step, each] of frames.entries()) each.setAttribute("aria-current", String(step === shown));
        // Reading the layout forces it, so that waits for the frame that would do it anyway.
        if (state.preview === null) requestAnimationFrame(() => scrollSidewaysTo(frames[shown]));
      });
      return frames;
    },
  );
}
