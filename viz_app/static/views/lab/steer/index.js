// Paint a region, and keep the model from it in two ways: it may not look there, or it cannot see it at all.

import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { cellsSetting, customSetting, flagSetting, wholeNumber, wholeSetting } from "../../../core/settings.js";
import { watch } from "../../../core/store.js";
import { gridSide, isNone, ownTrace, shownStep } from "../../../core/traces.js";
import { modelTitle, percent } from "../../../core/wording.js";
import { paintStep } from "../../../draw/attention.js";
import { markRegion } from "../../../draw/marks.js";
import { choice, displayControls, field, modelControls } from "../../../widgets/controls.js";
import { button, card, control, el, fill, rebuilt, synced } from "../../../widgets/dom.js";
import { credit, fitted, MEDIUM, photoPanel, stepPanel, wordPainter } from "../../../widgets/panels.js";
import { caption } from "../../../widgets/player.js";
import { legend } from "../../../widgets/readouts.js";
import { explained } from "../../../widgets/terms.js";
import { paintable, paintTools } from "./painting.js";
import {
  baselineOf,
  firstSteered,
  followBefore,
  keepResults,
  obstacle,
  RESULTS,
  resultStep,
  roundingNote,
  shownResults,
  titleOf,
  verdictOf,
} from "./results.js";

/** @import { Result } from "./results.js" */

const STEER_TERMS = {
  steering: {
    name: "May not look",
    meaning:
      "Attention is forced to zero on the hatched cells. The encoder still saw them, and has spread what it saw to every other cell’s vector. They also enter the LSTM’s initial state.",
  },
  hiding: {
    name: "Cannot see",
    meaning:
      "The covered cells are kept from the encoder and from the initial state, as well as from attention. The whole caption is written afresh.",
  },
  control: {
    name: "The control",
    meaning:
      "The same is done to a random region of the same size, away from yours as far as there is room. If the caption changes there too, your region was not special.",
  },
};
const MOST_WORDS = 999;

/** @type {View} */
export const steerView = {
  name: "steer",
  label: "Steer",
  still: true,
  settings: {
    region: cellsSetting("painted"),
    only: flagSetting("only"),
    hide: flagSetting("hiding"),
    from: wholeSetting("steerFrom", 1, MOST_WORDS),
    control: wholeSetting("controlSeed", 0, 2 ** 32 - 1),
    picked: customSetting(
      "picked",
      (text) => text.split(".", RESULTS.length).map((word) => wholeNumber(word, 0, MOST_WORDS) ?? 0),
      (picked) => picked.join("."),
      { pattern: "\\d+(\\.\\d+){0,3}", means: "a word’s number for each result, such as 0.3.0.0" },
    ),
  },
  terms: [...Object.values(STEER_TERMS), TERMS.alpha, TERMS.uniform, TERMS.half],
  drawQuestion: (context, state) => markRegion(context, state.painted, gridSide(state)),
  needs: ["steer", "hide"],
  traceAt: ownTrace,
  saved: steerSaved,
  slide: steerSlide,
  build(app) {
    followBefore(app);
    keepResults(app);
    const label = "The photo. Paint a region on it, or choose a half with the buttons.";
    const canvas = photoPanel("main", MEDIUM, label, paintBefore);
    const before = card(
      ["Before", el("span.note.advice", "Paint on the photo")],
      fitted(paintable(app, canvas)),
      paintTools(app),
      caption(app, ownTrace, { choose: (step) => app.set({ step, preview: null, picked: [] }) }),
    );
    const rates = el("p.note", (state) => explanation(state, app.data));
    const cards = RESULTS.map((result) => resultCard(app, result));
    const layout = el("div.steering", before, cards);
    synced(layout, (state) => ({ ".both": state.hiding }));
    return el(
      "div.screenful",
      el("div.row.steer-settings", regionSettings(app), modelControls(app)),
      layout,
      control("rates", rates),
      el("div.row.spread.under", legend(topOf), displayControls(app), credit(app)),
    );
  },
};

/** @type {(app: App) => HTMLElement[]} */
function regionSettings(app) {
  const start = el("select", {
    "aria-label": "Steer from the word",
    onchange: () => app.set({ steerFrom: start.selectedIndex + 1, picked: [] }),
  });
  watch(
    (state) => [ownTrace(state), firstSteered(state)],
    (trace, first) => {
      fill(
        start,
        trace.words.map((word, step) => el("option", step === 0 ? "the start" : `${step + 1}. ${word}`)),
      );
      start.selectedIndex = first;
    },
  );
  /** @type {[boolean, string][]} */
  const kinds = [
    [false, "Never look here"],
    [true, "Look only here"],
  ];
  const kind = choice(
    "Steering",
    kinds,
    (state) => state.only,
    (only) => app.set({ only, picked: [] }),
  );
  const another = button("Another control", () => app.set({ controlSeed: app.state.controlSeed + 1, picked: [] }));
  // Half of the photo leaves its control no choice but the other half.
  synced(another, (state) => ({
    disabled: Boolean(obstacle(state)) || 2 * state.painted.length === gridSide(state) ** 2,
  }));
  return [control("paint", kind), control("paint", el("div.row.small", field("Steer from", start), another))];
}

/** @type {(app: App, result: Result) => HTMLElement} */
function resultCard(app, result) {
  const term = result.isControl ? STEER_TERMS.control : result.hides ? STEER_TERMS.hiding : STEER_TERMS.steering;
  const title = explained(term, (state) => titleOf(result, state));
  const body = rebuilt(
    el("div.outcome"),
    (state) => [result.traceAt(state), obstacle(state)],
    (trace, reason) =>
      trace
        ? outcome(app, result, trace)
        : [fitted(photoPanel(`no-${result.name}`, MEDIUM, "No result yet")), el("p.note", reason)],
  );
  const element = card(el("span", title), body);
  return synced(element, (state) => ({ "data-result": result.name, hidden: result.hides && !state.hiding }));
}

/** @type {(app: App, result: Result, trace: Trace) => HTMLElement[]} */
function outcome(app, result, trace) {
  /** @type {(state: State) => number} */
  const shown = (state) => resultStep(state, result, trace);
  const canvas = stepPanel(result.name, MEDIUM, (state) => [trace, shown(state)], topOf);
  const verdict = el("p.verdict", (state) => verdictOf(state, result, trace).text);
  synced(verdict, (state) => ({ ".gone": verdictOf(state, result, trace).gone }));
  const before = baselineOf(app.state, result).words;
  const words = caption(app, () => trace, {
    main: false,
    hover: false,
    shown,
    choose: (step) =>
      app.set({ picked: RESULTS.map((each, index) => (each === result ? step + 1 : (app.state.picked[index] ?? 0))) }),
    decorate: (element, { words }, step) => element.classList.toggle("sat-changed", !before.includes(words[step])),
  });
  return [fitted(canvas), el("div", verdict, words)];
}

/** @type {(state: State, data: PageData) => Content} */
function explanation(state, { scores, addedScores }) {
  const scored = [scores ?? [], addedScores ?? []].flat().flatMap(({ models }) => models);
  const rates = state.hiding && scored.find(({ weights }) => weights === ownTrace(state).model.weights)?.removal;
  return [
    leakNote(state),
    roundingNote(state),
    rates &&
      ` On ${rates.photos} photos, an object’s noun left the caption ${percent(rates.steered.value)} of the time when this model was kept from its cells, and ${percent(rates.hidden.value)} when it could not see it.`,
  ];
}

/** @type {(state: State) => string} */
const leakNote = (state) =>
  isNone(ownTrace(state))
    ? "This model has no attention: it reads the average of the cells that are left, whose vectors still tell of the rest."
    : "A cell that it may not look at still reaches it, through the other cells’ vectors and the initial state.";

/** @type {(state: State) => number} */
const topOf = (state) => sharedTop(state.scene.own);

/** @type {Painter} */
function paintBefore(context, state) {
  paintStep(context, ownTrace(state), shownStep(state, ownTrace(state)), topOf(state), state);
  markRegion(context, state.draft ?? state.painted, gridSide(state));
}

/**
 * Painting needs a model, so a saved file opens with its results side by side.
 * @type {(state: State) => Saved | null}
 */
function steerSaved(state) {
  const results = shownResults(state);
  if (!results) return null;
  const rows = [ownTrace(state), ...results.map(({ trace }) => trace)];
  const labels = ["Before", ...results.map(({ result }) => titleOf(result, state))];
  if (state.hide?.before && roundingNote(state)) {
    rows.push(state.hide.before);
    labels.push("Before, with the rounded encoder");
  }
  return { rows, labels, top: topOf(state), perWord: false, own: rows, shared: [], screen: { view: "models" } };
}

/** @type {(state: State) => Slide | null} */
function steerSlide(state) {
  const [before, results, top] = [ownTrace(state), shownResults(state), topOf(state)];
  if (!results?.length) return null;
  const word = before.words[shownStep(state, before)];
  /** @type {(trace: Trace, step: number) => string[]} */
  const told = (trace, step) => [`“${trace.text}”`, isNone(trace) ? "" : `The map is for “${trace.words[step]}”.`];
  const start = firstSteered(state) > 0 ? ` Steering starts at word ${firstSteered(state) + 1}.` : "";
  return {
    title: state.only ? "Keeping the model to the painted region" : "Keeping the model from the painted region",
    subject: `${before.model.name}-${word}`,
    top,
    panels: [
      {
        title: "Before",
        overPhoto: paintBefore,
        lines: [`Says “${word}”.`, ...told(before, shownStep(state, before))],
      },
      ...results.map(({ result, trace }) => {
        const step = resultStep(state, result, trace);
        return {
          title: titleOf(result, state),
          overPhoto: wordPainter(() => [trace, step], topOf),
          lines: [`${verdictOf(state, result, trace).text}.`, ...told(trace, step)],
        };
      }),
    ],
    note: `${leakNote(state)} A control is a random region of the same size.${roundingNote(state)}${start} The model is ${modelTitle(state.scene.lineup, before.model.name)}.`,
  };
}
