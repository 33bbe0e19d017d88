// One panel per value of λ, on one sentence and one scale.

import { TERMS } from "../core/glossary.js";
import { coverageOf, entropyOf, excessPenalty, mapsOf, sharedTop } from "../core/maps.js";
import { byLambda, sharedTraces, shownStep, traceOf } from "../core/traces.js";
import { paintCoverage } from "../draw/attention.js";
import { DIVERGING_PALETTE } from "../draw/palettes.js";
import { displayControls, lambdaLabel, sentenceNote } from "../widgets/controls.js";
import { card, el, fill, formula } from "../widgets/dom.js";
import { attentionPanel, photoPanel, SMALL, THUMBNAIL } from "../widgets/panels.js";
import { comparisonPlayer } from "../widgets/player.js";
import { legend, ownCaption, ramp } from "../widgets/readouts.js";
import { figure } from "../widgets/terms.js";

/** @import { App, Scope, View } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

/** @type {(state: State) => Trace[]} */
const lambdaTraces = (state) => byLambda(sharedTraces(state));

/** @type {View} */
export const lambdaView = {
  name: "lambda",
  label: "λ",
  available: (state) => lambdaTraces(state).length > 1,
  traceAt: (state) => lambdaTraces(state)[0],
  saved: (state) => ({ rows: lambdaTraces(state), top: sharedTop(lambdaTraces(state)), coverage: true }),
  slide: () => null,
  build(app, scope) {
    /** @type {(state: State) => number} */
    const top = (state) => sharedTop(lambdaTraces(state));
    const cards = lambdaTraces(app.state).map(({ model }) => {
      /** @type {(state: State) => Trace} */
      const traceAt = (state) => traceOf(sharedTraces(state), model.name);
      return card(
        `λ = ${lambdaLabel(model)}`,
        attentionPanel(app, scope, { name: model.name, size: SMALL, traceAt, top }),
        ownCaption(scope, traceAt),
        coverage(app, scope, model.name, traceAt),
      );
    });
    return [
      comparisonPlayer(app, scope, (state) => lambdaTraces(state)[0]),
      el("div.columns", cards),
      el(
        "div.row.spread",
        legend(scope, top),
        el("div.legend", "coverage: none", ramp(DIVERGING_PALETTE), "4 × even"),
        sentenceNote(app, scope),
        displayControls(app, scope),
      ),
      el(
        "div.explanation",
        formula('"loss" = − "log " p(y ∣ a) + λ ∑_i {(1 − ∑_t α_{ti})}^2'),
        el(
          "p",
          "The penalty asks every cell to receive the same attention over the whole sentence. ",
          "As λ grows, the coverage map evens out towards white, mostly because each word’s map gets flatter. ",
          "Uniform attention, which looks at nothing in particular, has the lowest penalty of all.",
        ),
      ),
    ];
  },
};

/** @type {(app: App, scope: Scope, name: string, traceAt: (state: State) => Trace) => HTMLElement} */
function coverage(app, scope, name, traceAt) {
  const figures = el("p.figures");
  /** @type {(state: State) => [Trace, number]} */
  const select = (state) => [traceAt(state), shownStep(state, traceAt(state))];
  const canvas = photoPanel(
    app,
    scope,
    { name: `coverage-${name}`, size: THUMBNAIL, label: `Attention of ${name}, summed over the words so far` },
    select,
    (context, trace, step) => {
      paintCoverage(context, coverageOf(trace)[step]);
      fill(
        figures,
        el("span.note", "Coverage so far"),
        figure("penalty over floor", excessPenalty(trace, step).toFixed(3), TERMS.floor),
        figure("entropy", entropyOf(mapsOf(trace)[step]).toFixed(2), TERMS.entropy),
      );
    },
  );
  return el("div.coverage", canvas, figures);
}
