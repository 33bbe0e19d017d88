// One panel per value of λ, on one sentence and one scale.

import { lambdaSeries } from "../../core/findings.js";
import { TERMS } from "../../core/glossary.js";
import { coverageOf, entropyOf, excessPenalty, mapsOf, sharedTop } from "../../core/maps.js";
import { sharedTraces, traceOf, tracesNamed } from "../../core/traces.js";
import { percent } from "../../core/wording.js";
import { paintCoverage } from "../../draw/attention.js";
import { DIVERGING_PALETTE } from "../../draw/palettes.js";
import { comparisonPlayer, comparisonSlide } from "../../widgets/comparison.js";
import { displayControls, sentenceNote } from "../../widgets/controls.js";
import { card, control, el, formula } from "../../widgets/dom.js";
import { attentionPanel, photoPanel, SMALL, THUMBNAIL } from "../../widgets/panels.js";
import { halfReadout, legend, ownCaption, ramp, shownWord, wordFigure } from "../../widgets/readouts.js";
import { explained } from "../../widgets/terms.js";

/** @import { App, Scope, View } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { Trace } from "../../core/types.js" */

/** @type {(state: State) => Trace[]} */
const lambdaTraces = (state) => tracesNamed(sharedTraces(state), state.scene.lineup.lambdas);
/** @type {(state: State) => Trace} */
const firstTrace = (state) => lambdaTraces(state)[0];
/** @type {(state: State) => number} */
const top = (state) => sharedTop(lambdaTraces(state));

const PENALTY = "The penalty asks every cell to get the same attention over a whole caption.";

/** @type {View} */
export const lambdaView = {
  name: "lambda",
  label: "Compare λ",
  available: (state) => lambdaTraces(state).length > 1,
  traceAt: firstTrace,
  terms: [TERMS.lambda, TERMS.alpha, TERMS.uniform, TERMS.half, TERMS.coverage, TERMS.floor, TERMS.entropy],
  saved: (state) => ({ rows: lambdaTraces(state), top: top(state), coverage: true }),
  slide: (state) => ({
    ...comparisonSlide(state, lambdaTraces(state), ({ model }) => `λ = ${model.lam}`),
    title: "What the penalty’s weight λ does to attention",
    note: PENALTY,
  }),
  build(app, scope) {
    const cards = lambdaTraces(app.state).map(({ model }) => {
      /** @type {(state: State) => Trace} */
      const traceAt = (state) => traceOf(sharedTraces(state), model.name);
      return card(
        `λ = ${model.lam}`,
        attentionPanel(app, scope, { name: model.name, size: SMALL, traceAt, top }),
        halfReadout(scope, traceAt),
        ownCaption(scope, traceAt),
        coverage(app, scope, model.name, traceAt),
      );
    });
    return [
      comparisonPlayer(app, scope, firstTrace),
      el("div.columns.compared", cards),
      el(
        "div.row.spread",
        legend(scope, top),
        control("coverage", el("div.legend", el("span.scale", "coverage: none", ramp(DIVERGING_PALETTE), "4 × even"))),
        displayControls(app, scope),
      ),
      control(
        "about",
        el(
          "div.explanation",
          formula('"loss" = − "log " p(y ∣ a) + λ ∑_i {(1 − ∑_t α_{ti})}^2'),
          el(
            "p",
            explained(TERMS.lambda, "The weight λ"),
            ` sets the penalty’s strength. ${PENALTY} `,
            measured(app),
            " ",
            sentenceNote(app, scope),
          ),
        ),
      ),
    ];
  },
};

/**
 * What λ does over many photos, if these are the models that were scored.
 * @param {App} app
 */
function measured({ data: { scores }, state }) {
  const general =
    "The model meets it by spreading each word’s attention, from a part of the object to much of the photo.";
  const series = scores ? lambdaSeries(scores) : [];
  const [first, last] = [series[0], series.at(-1)];
  if (!first?.region || !last?.region || first.weights !== firstTrace(state).model.weights) return general;
  return `${general} Over many photos, half of it is on ${percent(first.region.value)} of the photo at λ = ${first.lam}, and on ${percent(last.region.value)} at λ = ${last.lam}.`;
}

/** @type {(app: App, scope: Scope, name: string, traceAt: (state: State) => Trace) => HTMLElement} */
function coverage(app, scope, name, traceAt) {
  const panel = {
    name: `coverage-${name}`,
    size: THUMBNAIL,
    label: `Attention of ${name}, summed over the words so far`,
  };
  return control(
    "coverage",
    el(
      "div.coverage",
      photoPanel(app, scope, panel, shownWord(traceAt), (context, trace, step) =>
        paintCoverage(context, coverageOf(trace)[step]),
      ),
      el(
        "p.figures",
        explained(TERMS.coverage, "coverage so far"),
        wordFigure(scope, "over floor", TERMS.floor, traceAt, (trace, step) => excessPenalty(trace, step).toFixed(3)),
        wordFigure(scope, "entropy", TERMS.entropy, traceAt, (trace, step) =>
          entropyOf(mapsOf(trace)[step]).toFixed(2),
        ),
      ),
    ),
  );
}
