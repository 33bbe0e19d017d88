// Paint a region, and keep the model from it in two ways: it may not look there, or it cannot see it at all.

import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { range } from "../../../core/numbers.js";
import { cellsSetting, customSetting, flagSetting, wholeNumber, wholeSetting } from "../../../core/settings.js";
import { gridSide, ownTrace, shownStep } from "../../../core/traces.js";
import { describeStep, modelTitle, percent } from "../../../core/wording.js";
import { paintSteeredStep, paintStep } from "../../../draw/attention.js";
import { markRegion } from "../../../draw/marks.js";
import { choice, displayControls, field, modelControls } from "../../../widgets/controls.js";
import { bound, button, card, control, el, fill } from "../../../widgets/dom.js";
import { credit, MEDIUM, photoPanel } from "../../../widgets/panels.js";
import { caption } from "../../../widgets/player.js";
import { legend } from "../../../widgets/readouts.js";
import { explained } from "../../../widgets/terms.js";
import { openingOnSubject } from "../subject.js";
import { paintable, paintTools } from "./painting.js";
import { firstSteered, RESULTS, resultStep, shownResults, titleOf, verdictOf } from "./results.js";
import { STEER_STATE } from "./state.js";

/** @import { App, Context, Scope, Slide, View } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Trace } from "../../../core/types.js" */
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
const LEAK = "A cell that it may not look at still reaches it, through the other cells’ vectors and the initial state.";
const MOST_WORDS = 999;

/** @type {(state: State) => number} */
const topOf = (state) => sharedTop(state.scene.own);

/** @type {(context: Context, state: State) => void} */
function paintBefore(context, state) {
  paintStep(context, ownTrace(state), shownStep(state, ownTrace(state)), topOf(state), state);
  markRegion(context, state.draft ?? state.painted, gridSide(state));
}

/** @type {View} */
export const steerView = {
  name: "steer",
  label: "Steer",
  state: STEER_STATE,
  inLab: true,
  still: true,
  entering: openingOnSubject,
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
    ),
  },
  terms: [...Object.values(STEER_TERMS), TERMS.alpha, TERMS.uniform, TERMS.half],
  drawQuestion: (context, state) => markRegion(context, state.painted, gridSide(state)),
  needs: ["steer"],
  traceAt: ownTrace,
  saved(state) {
    const results = shownResults(state);
    return {
      rows: [ownTrace(state), ...results.map(({ trace }) => trace)],
      labels: ["Before", ...results.map(({ result }) => titleOf(result, state.only))],
      top: topOf(state),
      perWord: false,
    };
  },
  slide: steerSlide,
  build(app, scope) {
    keepResults(app, scope);
    followBeforeAgain(app, scope);
    const canvas = photoPanel(
      app,
      scope,
      { name: "main", size: MEDIUM, label: "The photo. Paint a region on it, or choose a half with the buttons." },
      (state) => [ownTrace(state), shownStep(state, ownTrace(state)), state.draft ?? state.painted],
      (context) => paintBefore(context, app.state),
    );
    const before = card(
      ["Before", el("span.note.advice", "Paint on the photo")],
      paintable(app, canvas),
      paintTools(app, scope),
      caption(app, scope, ownTrace, { choose: (step) => app.set({ step, preview: null, picked: [] }) }),
    );
    const cards = RESULTS.map((result) => resultCard(app, scope, result));
    const layout = el("div.steering", before, cards);
    scope.watch(
      (state) => [hides(app, state)],
      (both) => {
        layout.classList.toggle("sat-both", both);
        for (const [index, result] of RESULTS.entries()) cards[index].hidden = result.hides && !both;
      },
    );
    return [
      el("div.row.spread.steer-settings", regionSettings(app, scope), modelControls(app, scope)),
      layout,
      control("rates", explanation(app, scope)),
      el("div.under", legend(scope, topOf), displayControls(app, scope), credit(app, scope)),
    ];
  },
};

/** @type {(app: App, state: State) => boolean} */
const hides = (app, state) => state.hiding && app.backend.can("hide");

/**
 * Why there is nothing to ask, if there is not.
 * @type {(state: State) => string | false}
 */
const obstacle = (state) =>
  state.painted.length === 0
    ? "Paint a region on the first photo."
    : !state.only && state.painted.length === gridSide(state) ** 2 && "Leave at least one cell unpainted.";

/** @type {(app: App, scope: Scope) => void} */
function keepResults(app, scope) {
  /** @type {(more: object) => object | false} */
  function withRegion(more) {
    const { painted, only, controlSeed } = app.state;
    const cells = range(gridSide(app.state) ** 2).map((cell) => painted.includes(cell));
    return !obstacle(app.state) && { painted: cells, only, seed: controlSeed, ...more };
  }
  /** @type {(part: string) => object | false} */
  function hiding(part) {
    const { model, decoding } = ownTrace(app.state);
    return withRegion({ model: model.name, beam: decoding.beam, part });
  }
  app.keepAnswered(
    scope,
    "steer",
    "Steering",
    (state) => [ownTrace(state), firstSteered(state), state.painted, state.only, state.controlSeed],
    (trace, step) => withRegion({ trace, step }),
  );
  // Each hidden region needs a pass of the encoder, so the painted one is shown before its control is asked for.
  app.keepAnswered(
    scope,
    "hide",
    "Hiding the region",
    (state) => [hides(app, state), ownTrace(state), state.painted, state.only],
    (wanted) => wanted && hiding("after"),
    { take: (answer) => answer.after },
  );
  app.keepAnswered(
    scope,
    "hideControl",
    "Hiding a random region",
    (state) => [state.hide, state.controlSeed],
    (hidden) => hidden && hiding("control"),
    { question: "hide", take: (answer) => answer.control },
  );
}

/**
 * Moving to another word of Before takes the results along, whatever was picked in them. A link sets both at once.
 * @type {(app: App, scope: Scope) => void}
 */
function followBeforeAgain(app, scope) {
  /** @type {number[] | undefined} */
  let last;
  scope.watch(
    (state) => [state.picked, state.step, ownTrace(state)],
    (picked) => {
      const stale = picked === last && picked.length > 0;
      last = picked;
      if (stale) app.set({ picked: [] });
    },
  );
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
function regionSettings(app, scope) {
  const start = el("select", {
    "aria-label": "Steer from the word",
    onchange: () => app.set({ steerFrom: start.selectedIndex + 1, picked: [] }),
  });
  scope.watch(
    (state) => [ownTrace(state), firstSteered(state)],
    (trace, first) => {
      fill(
        start,
        trace.words.map((word, step) => el("option", step === 0 ? "the start" : `${step + 1}. ${word}`)),
      );
      start.selectedIndex = first;
    },
  );
  const options = [
    { value: false, label: "Never look here" },
    { value: true, label: "Look only here" },
  ];
  const kind = choice(
    scope,
    "Steering",
    options,
    (state) => state.only,
    (only) => app.set({ only, picked: [] }),
  );
  const another = button("Another control", () => app.set({ controlSeed: app.state.controlSeed + 1, picked: [] }));
  // Half of the photo leaves its control no choice but the other half.
  scope.watch(
    (state) => [Boolean(obstacle(state)) || 2 * state.painted.length === gridSide(state) ** 2],
    (fixed) => (another.disabled = fixed),
  );
  return control("paint", el("div.row", kind, el("div.row.small", field("Steer from", start), another)));
}

/** @type {(app: App, scope: Scope, result: Result) => HTMLElement} */
function resultCard(app, scope, result) {
  const term = result.isControl ? STEER_TERMS.control : result.hides ? STEER_TERMS.hiding : STEER_TERMS.steering;
  const title = bound(
    scope,
    el("span"),
    (state) => [state.only],
    (only) => explained(term, titleOf(result, only)),
  );
  const body = el("div.outcome");
  let inner = app.scope();
  scope.onEnd(() => inner.end());
  scope.watch(
    (state) => [result.traceAt(state), obstacle(state)],
    (trace, reason) => {
      inner.end();
      inner = app.scope();
      if (trace) return fill(body, outcome(app, inner, result, trace));
      const waiting = photoPanel(app, inner, { name: `no-${result.name}`, size: MEDIUM, label: "No result yet" });
      fill(body, waiting, el("p.note", reason));
    },
  );
  const element = card(title, body);
  element.dataset.result = result.name;
  return element;
}

/** @type {(app: App, scope: Scope, result: Result, trace: Trace) => HTMLElement[]} */
function outcome(app, scope, result, trace) {
  /** @type {(state: State) => number} */
  const shown = (state) => resultStep(state, result, trace);
  const canvas = photoPanel(
    app,
    scope,
    { name: result.name, size: MEDIUM },
    (state) => [shown(state)],
    (context, step) => {
      paintSteeredStep(context, trace, step, topOf(app.state), app.state);
      context.canvas.setAttribute("aria-label", describeStep(trace, step));
    },
  );
  const verdict = el("p.verdict");
  scope.watch(
    (state) => [shownStep(state, ownTrace(state))],
    () => {
      const { text, gone } = verdictOf(app.state, result, trace);
      fill(verdict, text).classList.toggle("sat-gone", gone);
    },
  );
  const before = ownTrace(app.state).words;
  const words = caption(app, scope, () => trace, {
    main: false,
    hover: false,
    shown,
    choose: (step) =>
      app.set({ picked: RESULTS.map((each, index) => (each === result ? step + 1 : (app.state.picked[index] ?? 0))) }),
    decorate: (element, { words }, step) => element.classList.toggle("sat-changed", !before.includes(words[step])),
  });
  return [canvas, el("div", verdict, words)];
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
function explanation(app, scope) {
  return bound(
    scope,
    el("p.note"),
    (state) => [ownTrace(state).model.weights, hides(app, state)],
    (weights, both) => {
      const reports = [app.data.scores ?? [], app.data.addedScores ?? []].flat();
      const rates = reports.flatMap(({ models }) => models).find((model) => model.weights === weights)?.removal;
      return [
        LEAK,
        both &&
          rates &&
          ` On ${rates.photos} photos, an object’s noun left the caption ${percent(rates.steered.value)} of the time when this model might not look at it, and ${percent(rates.hidden.value)} when it could not see it.`,
      ];
    },
  );
}

/** @type {(state: State) => Slide | null} */
function steerSlide(state) {
  const [before, results, top] = [ownTrace(state), shownResults(state), topOf(state)];
  if (results.length === 0) return null;
  const word = before.words[shownStep(state, before)];
  /** @type {(trace: Trace, step: number) => string[]} */
  const told = (trace, step) => [`“${trace.text}”`, `The map is for “${trace.words[step]}”.`];
  const start = firstSteered(state) > 0 ? ` Steering starts at word ${firstSteered(state) + 1}.` : "";
  return {
    title: state.only ? "Keeping the model to the painted region" : "Keeping the model from the painted region",
    subject: `${before.model.name}-${word}`,
    top,
    panels: [
      {
        title: "Before",
        overPhoto: (context) => paintBefore(context, state),
        lines: [`Says “${word}”.`, ...told(before, shownStep(state, before))],
      },
      ...results.map(({ result, trace }) => {
        const step = resultStep(state, result, trace);
        return {
          title: titleOf(result, state.only),
          overPhoto: (/** @type {Context} */ context) => paintSteeredStep(context, trace, step, top, state),
          lines: [`${verdictOf(state, result, trace).text}.`, ...told(trace, step)],
        };
      }),
    ],
    note: `${LEAK} A control is a random region of the same size.${start} The model is ${modelTitle(state.scene.lineup, before.model.name)}.`,
  };
}
