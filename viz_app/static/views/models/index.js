// Any models side by side: a baseline and an edited model, someone else's maps, or a saved experiment's results.

import { TERMS } from "../../core/glossary.js";
import { sharedTop } from "../../core/maps.js";
import { customSetting } from "../../core/settings.js";
import { isNone, sharedTraces, shownStep, traceOf, tracesNamed } from "../../core/traces.js";
import { describeMap, describeTrace, percent } from "../../core/wording.js";
import { sameWord } from "../../core/words.js";
import { paintStep } from "../../draw/attention.js";
import { comparisonPlayer, followFirstPanel, ONE_SENTENCE, ownCaptionLines } from "../../widgets/comparison.js";
import { displayControls, field } from "../../widgets/controls.js";
import { card, control, el, rebuilt, synced } from "../../widgets/dom.js";
import { attentionPanel, credit, SMALL, stepPanel } from "../../widgets/panels.js";
import { caption } from "../../widgets/player.js";
import { legend, ownCaption } from "../../widgets/readouts.js";
import { figure } from "../../widgets/terms.js";

const AT_FIRST = 4;

export const MODELS_STATE = {
  kept: {
    /** The names of the models that the visitor chose. */
    compared: /** @type {string[]} */ ([]),
  },
  perPhoto: {
    /** Every model on the first chosen one's caption, where that is not the shared sentence. */
    comparedTraces: /** @type {Trace[] | null} */ (null),
  },
};

/**
 * Whether all follow one sentence. The traces of a file may each have their own.
 * @type {(state: State) => boolean}
 */
const inStep = (state) => sharedTraces(state).length > 0;

/**
 * The models that no other comparison opens on.
 * @type {(state: State) => Trace[]}
 */
function unpaired({ scene: { own, lineup } }) {
  const paired = [...lineup.lambdas, lineup.soft[0], lineup.hard[0], lineup.none[0]];
  return own.filter(({ model }) => !paired.includes(model.name));
}

/**
 * Until the visitor chooses: every trace of a file, or else the unpaired models, with another beside a lone one.
 * @type {(state: State) => string[]}
 */
function chosen(state) {
  const { own } = state.scene;
  const [named, added] = [tracesNamed(own, state.compared), unpaired(state).slice(0, AT_FIRST)];
  const beside = added.length > 1 ? [] : own.filter((trace) => trace !== added[0]).slice(0, 1);
  const usual = !inStep(state) || own.some(({ label }) => label) ? own : [...beside, ...added];
  return (named.length ? named : usual).map(({ model }) => model.name);
}

/** @type {(state: State) => Trace[]} */
const allTraces = (state) => state.comparedTraces ?? (inStep(state) ? sharedTraces(state) : state.scene.own);
/** @type {(state: State) => Trace[]} */
const chosenTraces = (state) => tracesNamed(allTraces(state), chosen(state));
/**
 * The caption that the keys move through.
 * @type {(state: State) => Trace}
 */
const leader = (state) => (inStep(state) ? chosenTraces(state)[0] : traceOf(chosenTraces(state), state.model));
/** @type {(state: State) => number} */
const top = (state) => sharedTop(chosenTraces(state));

/** @type {(state: State, trace: Trace) => number} */
const stepOf = (state, trace) =>
  inStep(state) || trace === leader(state)
    ? shownStep(state, trace)
    : sameWord(leader(state), shownStep(state, leader(state)), trace);

/** @type {View} */
export const modelsView = {
  name: "models",
  label: "Compare models",
  state: MODELS_STATE,
  listsModels: true,
  available: (state) => state.scene.own.length > 1 && unpaired(state).length > 0,
  traceAt: leader,
  settings: {
    models: customSetting(
      "compared",
      // Another's model may have a slash in its name.
      (text) => [...new Set(text.split("/").map((name) => name.replaceAll("%2F", "/")))],
      (names) => names.map((name) => name.replaceAll("/", "%2F")).join("/"),
      { models: true },
    ),
  },
  terms: [TERMS.alpha, TERMS.uniform, TERMS.half, TERMS.beta, TERMS.probability],
  saved: (state) => ({ rows: chosenTraces(state), top: top(state), shared: inStep(state) ? allTraces(state) : [] }),
  slide,
  build(app) {
    followFirstPanel(app, "comparedTraces", (state) => chosen(state)[0]);
    const toggles = app.state.scene.own.map((trace) => toggle(app, trace));
    const columns = rebuilt(
      el("div.columns.compared"),
      (state) => [JSON.stringify(chosen(state)), state.scene],
      () => chosenTraces(app.state).map((trace) => modelCard(app, trace)),
    );
    const note = inStep(app.state)
      ? ONE_SENTENCE
      : "Their captions differ, so each shows the same word, or else its first noun.";
    const key = legend(top, (state) => chosenTraces(state).find((trace) => !isNone(trace)) ?? leader(state));
    return [
      control("model", field("Show", el("div.choice", { role: "group", "aria-label": "Models to compare" }, toggles))),
      comparisonPlayer(app, leader),
      columns,
      el("div.row.spread", key, el("span.note", note), displayControls(app), credit(app)),
    ];
  },
};

/** @type {(app: App, trace: Trace) => HTMLElement} */
function modelCard(app, { model: { name }, label, normalised }) {
  /** @type {(state: State) => Trace} */
  const traceAt = (state) => traceOf(allTraces(state), name);
  /** @type {(state: State) => [Trace, number]} */
  const shown = (state) => [traceAt(state), stepOf(state, traceAt(state))];
  const together = inStep(app.state);
  const canvas = together
    ? attentionPanel(app, { name, size: SMALL, traceAt, top })
    : stepPanel(name, SMALL, shown, top);
  const words = together
    ? ownCaption(traceAt)
    : caption(app, traceAt, {
        main: false,
        hover: false,
        shown: (state) => shown(state)[1],
        choose: (step) => app.set({ model: name, step, preview: null, playing: false }),
      });
  const kind = [app.state.scene.lineup.labels[name], normalised && "rescaled to sum to 1"].filter(Boolean).join(", ");
  return card(
    [label && name.endsWith(label) ? name : [name, label && `: ${label}`], el("span.note", kind)],
    canvas,
    el("p.small", (state) => describeMap(...shown(state))),
    words,
    rebuilt(el("p.figures.small"), shown, ({ log_prob, unknown, beta }, step) => [
      log_prob &&
        figure("probability", unknown[step] ? "an unknown word" : percent(Math.exp(log_prob[step])), TERMS.probability),
      beta && figure("gate β", beta[step].toFixed(2), TERMS.beta),
    ]),
  );
}

/** @type {(app: App, trace: Trace) => HTMLElement} */
function toggle(app, { model: { name } }) {
  function onclick() {
    const shown = chosen(app.state);
    app.set({ compared: shown.includes(name) ? shown.filter((other) => other !== name) : [...shown, name] });
  }
  return synced(el("button", { onclick }, name), (state) => {
    const pressed = chosen(state).includes(name);
    return { "aria-pressed": pressed, disabled: pressed && chosen(state).length === 1 };
  });
}

/** @type {View["slide"]} */
function slide(state) {
  const [first, together] = [leader(state), inStep(state)];
  return {
    title: together ? "Models side by side, on one sentence" : "Captions side by side",
    subject: first.words[stepOf(state, first)],
    caption: together ? { trace: first, step: stepOf(state, first) } : undefined,
    panels: chosenTraces(state).map((trace) => {
      const step = stepOf(state, trace);
      return {
        title: trace.model.name,
        overPhoto: (context) => paintStep(context, trace, step, top(state), state),
        lines: [
          describeMap(trace, step),
          ...(together ? ownCaptionLines(state, trace) : [`“${trace.words[step]}” in “${trace.text}”`]),
          describeTrace(trace, state.scene.lineup),
        ],
      };
    }),
    top: top(state),
  };
}
