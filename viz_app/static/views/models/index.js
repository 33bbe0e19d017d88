// Any models side by side, for those that differ in more than λ: a baseline and an edited model, say.

import { TERMS } from "../../core/glossary.js";
import { sharedTop } from "../../core/maps.js";
import { customSetting } from "../../core/settings.js";
import { sharedTraces, traceOf, tracesNamed } from "../../core/traces.js";
import { modelTitle, percent } from "../../core/wording.js";
import { comparisonPlayer, comparisonSlide } from "../../widgets/comparison.js";
import { displayControls, field, sentenceNote } from "../../widgets/controls.js";
import { bound, card, control, el } from "../../widgets/dom.js";
import { attentionPanel, SMALL } from "../../widgets/panels.js";
import { halfReadout, legend, ownCaption, wordFigure } from "../../widgets/readouts.js";
import { MODELS_STATE } from "./state.js";

/** @import { App, Scope, View } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { Trace } from "../../core/types.js" */

/**
 * The models that neither Compare λ nor Soft vs hard opens on.
 * @type {(state: State) => Trace[]}
 */
function unpaired({ scene: { own, lineup } }) {
  const paired = [...(lineup.lambdas.length ? lineup.lambdas : lineup.soft.slice(0, 1)), ...lineup.hard.slice(0, 1)];
  return own.filter(({ model }) => !paired.includes(model.name));
}

/**
 * Until the visitor chooses, those models, with the first of all beside a lone one.
 * @type {(state: State) => Trace[]}
 */
function chosen(state) {
  const { own } = state.scene;
  const [named, added] = [tracesNamed(own, state.compared), unpaired(state).slice(0, 4)];
  if (named.length) return named;
  return added.length > 1 ? added : [...own.filter((trace) => trace !== added[0]).slice(0, 1), ...added];
}

/** @type {(state: State) => Trace[]} */
const allTraces = (state) => state.comparedTraces ?? sharedTraces(state);
/** @type {(state: State) => Trace[]} */
const chosenTraces = (state) => chosen(state).map(({ model }) => traceOf(allTraces(state), model.name));
/** @type {(state: State) => Trace} */
const firstTrace = (state) => chosenTraces(state)[0];
/** @type {(state: State) => number} */
const top = (state) => sharedTop(chosenTraces(state));

/** @type {View} */
export const modelsView = {
  name: "models",
  label: "Compare models",
  state: MODELS_STATE,
  available: (state) => sharedTraces(state).length > 1 && unpaired(state).length > 0,
  traceAt: firstTrace,
  settings: {
    models: customSetting(
      "compared",
      (text) => [...new Set(text.split("/"))],
      (names) => names.join("/"),
    ),
  },
  terms: [TERMS.alpha, TERMS.uniform, TERMS.half, TERMS.beta, TERMS.probability, TERMS.entropy],
  saved: (state) => ({ rows: chosenTraces(state), top: top(state), shared: allTraces(state) }),
  slide: (state) => ({
    ...comparisonSlide(state, chosenTraces(state), ({ model }) => modelTitle(state.scene.lineup, model.name)),
    title: "Models side by side, on one sentence",
  }),
  build(app, scope) {
    // A model that was trained on other captions may know none of the default model's words.
    app.keepAnswered(
      scope,
      "comparedTraces",
      "Following the first model’s caption",
      (state) => [chosen(state)[0].text, state.followed],
      (sentence, followed) =>
        !followed &&
        app.canAsk("follow") &&
        sentence !== "" &&
        sentence !== app.state.scene.shared[0].text && { sentence },
      { question: "follow" },
    );
    const { own, lineup } = app.state.scene;
    const cards = own.map(({ model: { name } }) => {
      /** @type {(state: State) => Trace} */
      const traceAt = (state) => traceOf(allTraces(state), name);
      const element = card(
        [name, el("span.note", lineup.labels[name])],
        attentionPanel(app, scope, { name, size: SMALL, traceAt, top }),
        halfReadout(scope, traceAt),
        ownCaption(scope, traceAt),
        el(
          "p.figures",
          wordFigure(scope, "probability", TERMS.probability, traceAt, (trace, step) =>
            trace.unknown[step] ? "an unknown word" : percent(Math.exp(trace.log_prob[step])),
          ),
          wordFigure(scope, "gate β", TERMS.beta, traceAt, (trace, step) => trace.beta[step].toFixed(2)),
        ),
      );
      return { name, element };
    });
    const columns = bound(
      scope,
      el("div.columns.compared"),
      (state) => [
        chosen(state)
          .map(({ model }) => model.name)
          .join("/"),
      ],
      (_names) => chosen(app.state).map(({ model }) => cards.find(({ name }) => name === model.name)?.element),
    );
    return [
      control(
        "model",
        field(
          "Show",
          el(
            "div.choice",
            { role: "group", "aria-label": "Models to compare" },
            own.map(({ model }) => toggle(app, scope, model.name)),
          ),
        ),
      ),
      comparisonPlayer(app, scope, firstTrace),
      columns,
      el("div.row.spread", legend(scope, top), sentenceNote(app, scope), displayControls(app, scope)),
    ];
  },
};

/** @type {(app: App, scope: Scope, name: string) => HTMLElement} */
function toggle(app, scope, name) {
  const shown = () => chosen(app.state).map(({ model }) => model.name);
  const element = el(
    "button",
    {
      type: "button",
      onclick: () =>
        app.set({ compared: shown().includes(name) ? shown().filter((other) => other !== name) : [...shown(), name] }),
    },
    name,
  );
  scope.watch(
    () => [shown().includes(name), shown().length],
    (pressed, count) => {
      element.setAttribute("aria-pressed", String(pressed));
      element.disabled = pressed && count === 1;
    },
  );
  return element;
}
