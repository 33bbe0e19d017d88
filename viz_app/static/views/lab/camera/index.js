// A live camera, captioned as fast as the back end answers, with one word's map kept on the picture.

import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { customSetting, wholeSetting } from "../../../core/settings.js";
import { onEnd, track } from "../../../core/store.js";
import { isNone } from "../../../core/traces.js";
import { modelTitle, NO_ATTENTION, percent } from "../../../core/wording.js";
import { findWord, subjectStep } from "../../../core/words.js";
import { paintStep } from "../../../draw/attention.js";
import { paintPhoto } from "../../../draw/canvas.js";
import { drawPhoto } from "../../../draw/sheet.js";
import { showSnapshot } from "../../../widgets/camera.js";
import { displayControls, field, modelControls } from "../../../widgets/controls.js";
import { button, control, el, listen, rebuilt, synced } from "../../../widgets/dom.js";
import { LARGE } from "../../../widgets/panels.js";
import { legend } from "../../../widgets/readouts.js";
import { uploadButton } from "../../../widgets/sources.js";
import { explained } from "../../../widgets/terms.js";
import { CAMERA_CHANNEL, film, keepFrameCaptioned } from "./filming.js";

const LONGEST_NOUN = 40;

/** @type {Term} */
const KEPT_WORD = {
  name: "The word to keep",
  meaning:
    "Each frame gets a new caption, and the picture shows where the model looked as it chose this word. The model looks before it chooses, so it cannot be told to search for a word: one that it did not consider has no map.",
};

const STATUS = {
  off: "The camera is off.",
  starting: "Starting the camera…",
  live: "Each frame is captioned, and none is stored.",
};

/** @type {(text: string) => string} */
const asNoun = (text) => text.trim().toLowerCase().slice(0, LONGEST_NOUN);

/** @type {(state: State) => number} */
const top = ({ frame }) => sharedTop(frame?.own ?? []);

/** @type {(context: Context, trace: Trace, state: State) => void} */
function paintNoun(context, trace, state) {
  const { step } = findNoun(trace, state);
  if (step !== null) paintStep(context, trace, step, top(state), state);
}

/** @type {View} */
export const cameraView = {
  name: "camera",
  label: "Live camera",
  still: true,
  photoless: true,
  needs: ["frame"],
  settings: { noun: customSetting("noun", asNoun), nth: wholeSetting("nth", 1, 99) },
  terms: [KEPT_WORD, TERMS.alpha, TERMS.uniform, TERMS.half],
  slide,
  build(app) {
    const video = Object.assign(el("video", { playsinline: true, "aria-label": "The camera now" }), { muted: true });
    const stop = () => app.cancel(CAMERA_CHANNEL);
    listen(document, "visibilitychange", () => document.hidden && stop());
    onEnd(() => {
      stop();
      app.set({ frame: null });
    });
    keepFrameCaptioned(app);
    /** @param {State} state */
    const label = ({ camera }) => (camera === "off" ? "Start the camera" : "Stop the camera");
    const toggle = button(label, () => (app.state.camera === "off" ? film(app, video) : stop()), {
      "data-primary": true,
    });
    synced(video, ({ camera }) => ({ hidden: camera === "off" }));
    const status = el("span.note", ({ camera }) => STATUS[camera]);
    const finding = el("p.kept-word", (state) => state.frame && findNoun(state.frame.own[0], state).finding);
    return el(
      "div.stage",
      el("div.picture", el("div.viewfinder", framePanel(), video), el("div.row.spread.under", legend(top))),
      el(
        "div.side",
        el("div.row.switch", toggle, app.backend.can("upload") && [keepButton(app), uploadButton(app)], status),
        liveCaption(app),
        finding,
        nounField(app),
        modelControls(app),
        displayControls(app),
      ),
    );
  },
};

/** @type {() => HTMLElement[]} */
function framePanel() {
  const canvas = el("canvas.photo", { role: "img", "data-view": "main", "aria-label": "The last captioned frame" });
  const empty = el("p.no-frame", "Start the camera, and hold something up.");
  track((state) => {
    const { frame } = state;
    canvas.hidden = !frame;
    empty.hidden = Boolean(frame);
    if (frame) paintNoun(paintPhoto(canvas, frame, LARGE), frame.own[0], state);
  });
  return [canvas, empty];
}

/** @type {(app: App) => HTMLElement} */
const liveCaption = (app) =>
  rebuilt(
    el("p.caption", { role: "group", "aria-label": "Caption" }),
    (state) => [state.frame?.own[0].text, state.frame && findNoun(state.frame.own[0], state).step],
    (_, shown) =>
      app.state.frame?.own[0].words.map((noun, step, words) => {
        const choose = () => app.set({ noun, nth: words.slice(0, step + 1).filter((word) => word === noun).length });
        // The next caption may replace a word between the press and its release, and then there is no click.
        const attributes = { "data-step": step, onclick: choose, onpointerdown: choose };
        const kind = noun === "<end>" ? ".end" : "";
        return el(`button.word${kind}`, { ...attributes, "aria-current": step === shown }, noun);
      }),
  );

/** @type {(app: App) => HTMLElement} */
function nounField(app) {
  const input = el("input.text", {
    type: "text",
    "aria-label": "The word to keep",
    placeholder: "the first noun",
    maxlength: LONGEST_NOUN,
    autocomplete: "off",
    autocapitalize: "none",
    oninput: () => app.set({ noun: asNoun(input.value), nth: 1 }),
  });
  track(({ noun }) => noun === asNoun(input.value) || (input.value = noun));
  return control("noun", field(explained(KEPT_WORD), input, el("span.note", "or choose one in the caption")));
}

/** @type {(app: App) => HTMLElement} */
function keepButton(app) {
  const element = button("Explore this frame", () => {
    app.cancel(CAMERA_CHANNEL);
    showSnapshot(app, /** @type {HTMLCanvasElement} */ (app.state.frame?.image));
  });
  return synced(element, (state) => ({ disabled: !state.frame }));
}

/** @type {View["slide"]} */
function slide(state) {
  const { frame, noun } = state;
  if (!frame) return null;
  const [trace] = frame.own;
  const { step, finding } = findNoun(trace, state);
  return {
    title: `What ${modelTitle(state.scene.lineup, trace.model.name)} made of the camera’s picture`,
    subject: step === null ? noun : trace.words[step],
    caption: { trace, step: step ?? -1 },
    panels: [
      {
        draw: (context, width, height) =>
          drawPhoto(context, frame, [0, 0, width, height], (photo) => paintNoun(photo, trace, state)),
      },
    ],
    top: top(state),
    note: finding,
  };
}

/**
 * Where the caption has the noun, or else where the noun came nearest to being said.
 * @type {(trace: Trace, kept: {noun: string, nth: number}) => {step: number | null, finding: string}}
 */
export function findNoun(trace, { noun, nth }) {
  const { words, alternatives } = trace;
  /** @type {(step: number, finding: string) => {step: number, finding: string}} */
  const found = (step, finding) => ({ step, finding: isNone(trace) ? NO_ATTENTION : finding });
  const first = noun ? findWord(trace, noun) : subjectStep(trace);
  if (first >= 0) {
    const steps = [...words.keys()].filter((at) => words[at] === words[first]).slice(0, nth);
    return found(steps[steps.length - 1], `The map is where it looked for “${words[first]}”.`);
  }
  const odds = alternatives.map(
    (ranking) => ranking[findWord({ words: ranking.map(([word]) => word) }, noun)]?.[1] ?? 0,
  );
  const nearest = odds.indexOf(Math.max(...odds));
  if (!odds[nearest])
    return { step: null, finding: `“${noun}” was never among its likeliest words in this frame, so there is no map.` };
  return found(
    nearest,
    `It gave “${noun}” ${percent(odds[nearest])}, but said “${words[nearest]}”. The map is where it looked then.`,
  );
}
