// One panel per value of λ, on one sentence: what the penalty sees so far, over the word's own map.

import { TERMS } from "../../core/glossary.js";
import { sharedTop } from "../../core/maps.js";
import { textSetting } from "../../core/settings.js";
import { sharedTraces, shownOverview, shownStep, traceOf, tracesNamed } from "../../core/traces.js";
import { extentOf, modelTitle, phrase, unevenPercent } from "../../core/wording.js";
import { paintStep } from "../../draw/attention.js";
import { paintCoverage } from "../../draw/coverage.js";
import { COVERAGE_GROUND, COVERAGE_PALETTE } from "../../draw/palettes.js";
import { comparisonPlayer, followFirstPanel, ONE_SENTENCE, ownCaptionLines } from "../../widgets/comparison.js";
import { choice, displayControls, field } from "../../widgets/controls.js";
import { control, el, formula, rebuilt, synced } from "../../widgets/dom.js";
import { attentionPanel, credit, fitted, photoPanel, SMALL } from "../../widgets/panels.js";
import { overviewButton } from "../../widgets/player.js";
import { colourScale, legend, ofWord, ownCaption } from "../../widgets/readouts.js";
import { explained } from "../../widgets/terms.js";

export const LAMBDA_STATE = {
  kept: {
    /** The name of the chosen family of models. Without one, it is the first. */
    sweep: "",
  },
  perPhoto: {
    /** Every model on the caption of the sweep's first, where that is not the shared sentence. */
    sweepTraces: /** @type {Trace[] | null} */ (null),
  },
};

const PENALTY = "The penalty asks every cell to get the same attention over a whole caption.";

/** @type {Term} */
const UNEVEN = {
  name: "Uneven",
  meaning:
    "Each cell’s attention is added up over the words so far. Blue cells got less than an even share, and red cells got more. The figure is the share of that attention which would have to move for all cells to get the same.",
};

/** @type {(state: State) => {name: string, models: string[]} | undefined} */
const sweepOf = ({ scene: { lineup }, sweep }) => lineup.sweeps.find(({ name }) => name === sweep) ?? lineup.sweeps[0];
/** @type {(state: State) => Trace[]} */
const allTraces = (state) => state.sweepTraces ?? sharedTraces(state);
/** @type {(state: State) => Trace[]} */
const lambdaTraces = (state) => tracesNamed(allTraces(state), sweepOf(state)?.models ?? []);
/** @type {(state: State) => Trace} */
const firstTrace = (state) => lambdaTraces(state)[0];
/** @type {(name: string) => (state: State) => Trace} */
const modelTrace = (name) => (state) => traceOf(allTraces(state), name);
/** @type {(state: State) => number} */
const top = (state) => sharedTop(lambdaTraces(state));
/**
 * The last of the words that are added up.
 * @type {(state: State, trace: Trace) => number}
 */
const lastAdded = (state, trace) => (shownOverview(state) ? trace.words.length - 1 : shownStep(state, trace));

/** @type {(state: State) => string} */
function addedWords(state) {
  const count = lastAdded(state, firstTrace(state)) + 1;
  if (count === firstTrace(state).words.length) return "All the words";
  return count === 1 ? "The first word" : `The first ${count} words`;
}

/** @type {(state: State) => string} */
const oneWord = (state) => `“${firstTrace(state).words[shownStep(state, firstTrace(state))]}” alone`;

/** @type {View} */
export const lambdaView = {
  name: "lambda",
  label: "Compare λ",
  state: LAMBDA_STATE,
  listsModels: true,
  summarises: true,
  available: (state) => lambdaTraces(state).length > 1,
  traceAt: firstTrace,
  entering: () => ({ overview: "summary" }),
  settings: { sweep: textSetting("sweep") },
  terms: [TERMS.lambda, UNEVEN, TERMS.alpha, TERMS.uniform, TERMS.half],
  saved: (state) => ({ rows: lambdaTraces(state), top: top(state), coverage: true, shared: allTraces(state) }),
  slide,
  build(app) {
    followFirstPanel(app, "sweepTraces", (state) => sweepOf(state)?.models[0] ?? "");
    const columns = rebuilt(
      el("div.lambdas"),
      (state) => [sweepOf(state)?.name],
      () => {
        const names = lambdaTraces(app.state).map(({ model }) => model.name);
        const scale = colourScale("¼", COVERAGE_PALETTE, COVERAGE_GROUND, "4", explained(UNEVEN, phrase("coverage")));
        return [
          el("div.row-heading", el("h2", addedWords), el("div.row.note.legend", scale)),
          names.map((name) => coverageFigure(app, name)),
          el("div.row-heading", el("h2", oneWord), legend(top, firstTrace)),
          names.map((name) => wordFigure(app, name)),
        ];
      },
    );
    synced(columns, (state) => ({ "--models": lambdaTraces(state).length }));
    return [
      el(
        "div.screenful",
        sweepChoice(app),
        comparisonPlayer(app, firstTrace, overviewButton(app, "All words", firstTrace)),
        columns,
      ),
      control(
        "about",
        el(
          "div.row.explanation",
          formula('"loss" = − "log " p(y ∣ a) + λ ∑_i {(1 − ∑_t α_{ti})}^2'),
          el("p", explained(TERMS.lambda, "The weight λ"), ` sets the penalty’s strength. ${PENALTY} ${ONE_SENTENCE}`),
        ),
      ),
      el("div.row.spread.under", displayControls(app), credit(app)),
    ];
  },
};

/** @type {(app: App) => HTMLElement | false} */
function sweepChoice(app) {
  /** @type {[string, string][]} */
  const options = app.state.scene.lineup.sweeps.map(({ name }) => [name, name]);
  /** @type {(state: State) => string} */
  const chosen = (state) => sweepOf(state)?.name ?? "";
  const sweeps = choice("Sweep", options, chosen, (sweep) => app.set({ sweep }));
  return options.length > 1 && control("model", el("div.small", field("Sweep", sweeps)));
}

/** @type {(app: App, name: string) => HTMLElement} */
function coverageFigure(app, name) {
  const traceAt = modelTrace(name);
  /** @type {(state: State) => [Trace, number]} */
  const added = (state) => [traceAt(state), lastAdded(state, traceAt(state))];
  const label = `Attention of ${name}, added up over the words so far`;
  const coverage = photoPanel(`coverage-${name}`, SMALL, label, (context, state) =>
    paintCoverage(context, ...added(state), state),
  );
  const uneven = el("span.half", (state) => [el("b", unevenPercent(...added(state))), " uneven"]);
  const title = el("b", { title: name }, app.state.scene.lineup.labels[name]);
  return el("figure", el("figcaption", title, uneven), fitted(coverage));
}

/** @type {(app: App, name: string) => HTMLElement} */
function wordFigure(app, name) {
  const traceAt = modelTrace(name);
  const extent = el("span", ofWord(traceAt, extentOf));
  return el(
    "figure",
    fitted(attentionPanel(app, { name, size: SMALL, traceAt, top, overviewAt: () => null })),
    el("div", el("p.note", el("b.again", app.state.scene.lineup.labels[name], ": "), extent), ownCaption(traceAt)),
  );
}

/** @type {View["slide"]} */
function slide(state) {
  const [traces, first] = [lambdaTraces(state), firstTrace(state)];
  const [step, last] = [shownStep(state, first), lastAdded(state, first)];
  /** @type {SlidePanel[]} */
  const coverages = traces.map((trace) => ({
    title: modelTitle(state.scene.lineup, trace.model.name),
    overPhoto: (context) => paintCoverage(context, trace, last, state),
    lines: [phrase("uneven", { share: unevenPercent(trace, last) })],
  }));
  /** @type {SlidePanel[]} */
  const maps = traces.map((trace) => ({
    overPhoto: (context) => paintStep(context, trace, step, top(state), state),
    lines: [extentOf(trace, step), ...ownCaptionLines(state, trace)],
  }));
  return {
    title: "What the penalty’s weight λ does to attention",
    subject: shownOverview(state) ? "summed" : first.words[step],
    caption: { trace: first, step: shownOverview(state) ? -1 : step },
    panels: [...coverages, ...maps],
    top: top(state),
    note: `Above: ${addedWords(state).toLowerCase()}. Below: ${oneWord(state)}. ${PENALTY}`,
  };
}
