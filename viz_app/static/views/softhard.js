// Soft and hard attention on one sentence, and hard attention's glimpses converging on α.

import { TERMS } from "../core/glossary.js";
import { histogramOf, mapsOf, sharedTop, totalVariation } from "../core/maps.js";
import { choiceSetting, wholeSetting } from "../core/settings.js";
import { byLambda, isHard, isSoft, sharedTraces, shownStep, traceOf } from "../core/traces.js";
import { cellName } from "../core/wording.js";
import { paintAttention } from "../draw/attention.js";
import { displayControls, sentenceNote } from "../widgets/controls.js";
import { bound, button, card, el, fill, formula } from "../widgets/dom.js";
import { attentionPanel, MEDIUM, photoPanel } from "../widgets/panels.js";
import { comparisonPlayer } from "../widgets/player.js";
import { legend, ownCaption } from "../widgets/readouts.js";
import { figure } from "../widgets/terms.js";

/** @import { App, Content, Scope, View } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

const SAMPLE_COUNTS = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000];

/** @type {(state: State) => Trace} */
const softSide = (state) => traceOf(byLambda(sharedTraces(state)), state.lastSoft);
/** @type {(state: State) => Trace} */
const hardSide = (state) => state.sampled ?? traceOf(sharedTraces(state).filter(isHard), state.model);

/** @type {View} */
export const softHardView = {
  name: "soft-hard",
  label: "Soft vs hard",
  available: (state) => sharedTraces(state).some(isHard) && sharedTraces(state).some(isSoft),
  traceAt: softSide,
  settings: { samples: choiceSetting("samples", SAMPLE_COUNTS), seed: wholeSetting("seed", 0, 2 ** 32 - 1) },
  saved: (state) => ({ rows: [softSide(state), hardSide(state)], top: sharedTop([softSide(state), hardSide(state)]) }),
  slide: () => null,
  build(app, scope) {
    app.keepAnswered(
      scope,
      "sampled",
      "Sampling",
      (state) => [traceOf(sharedTraces(state).filter(isHard), state.model), state.seed],
      ({ text, model }, seed) => seed !== null && app.canAsk("follow") && { sentence: text, model: model.name, seed },
      { question: "follow", take: ([trace]) => trace },
    );
    /** @type {(state: State) => number} */
    const top = (state) => sharedTop([softSide(state), hardSide(state)]);
    /** @type {(name: string, traceAt: (state: State) => Trace) => Content} */
    const panel = (name, traceAt) => attentionPanel(app, scope, { name, size: MEDIUM, traceAt, top, path: true });
    /** @type {(text: string, traceAt: (state: State) => Trace) => Content} */
    const titled = (text, traceAt) => [
      text,
      bound(
        scope,
        el("span.note"),
        (state) => [traceAt(state).model.name],
        (name) => name !== "hard" && name,
      ),
    ];
    return [
      comparisonPlayer(app, scope, softSide),
      el(
        "div.columns",
        card(
          titled("Soft: a blend of all cells", softSide),
          panel("soft", softSide),
          el("div.equation", formula("ẑ = β ∑_i α_i a_i")),
          ownCaption(scope, softSide),
        ),
        card(
          titled("Hard: one cell", hardSide),
          panel("hard", hardSide),
          glimpseControls(app, scope),
          ownCaption(scope, hardSide),
        ),
        histogramCard(app, scope, top),
      ),
      el("div.row.spread", legend(scope, top), sentenceNote(app, scope), displayControls(app, scope)),
    ];
  },
};

/** @type {(app: App, scope: Scope) => Content} */
function glimpseControls(app, scope) {
  const reading = bound(
    scope,
    el("span.note"),
    (state) => [hardSide(state), shownStep(state, hardSide(state))],
    (trace, step) =>
      `${cellName(trace.location?.[step] ?? 0, trace.alpha[0].length)} · ${trace.decoding.seed === null ? "most attended" : `seed ${trace.decoding.seed}`}`,
  );
  const argmax = button("Most attended", () => {
    app.set({ seed: null });
  });
  scope.watch(
    (state) => [state.sampled],
    (sampled) => (argmax.disabled = !sampled),
  );
  return [
    el("div.equation", formula("ẑ = β a_s"), reading),
    app.state.source &&
      el(
        "div.row.small",
        button("Sample again", () => app.set({ seed: 1 + Math.floor(Math.random() * 99999) })),
        argmax,
      ),
  ];
}

/** @type {(app: App, scope: Scope, top: (state: State) => number) => Content} */
function histogramCard(app, scope, top) {
  const slider = el("input", {
    type: "range",
    min: 0,
    max: SAMPLE_COUNTS.length - 1,
    "aria-label": "Samples",
    oninput: () => app.set({ samples: SAMPLE_COUNTS[slider.valueAsNumber] }),
  });
  const [count, distance] = [el("b.count"), el("p.own")];
  /** @type {(state: State) => [Trace, number, number, number]} */
  const select = (state) => [hardSide(state), shownStep(state, hardSide(state)), state.samples, top(state)];
  const canvas = photoPanel(
    app,
    scope,
    { name: "histogram", size: MEDIUM, label: "Histogram of sampled glimpses" },
    select,
    (context, trace, step, samples, scaleTop) => {
      const alpha = mapsOf(trace)[step];
      const histogram = histogramOf(alpha, samples, (trace.decoding.seed ?? 0) * 64 + step);
      paintAttention(context, histogram, scaleTop, app.state);
      slider.value = String(SAMPLE_COUNTS.indexOf(samples));
      slider.setAttribute("aria-valuetext", String(samples));
      fill(count, samples.toLocaleString("en"));
      fill(
        distance,
        figure("Distance from the hard model’s α", totalVariation(histogram, alpha).toFixed(2), TERMS.distance),
        el("span.note.block", "Glimpses average to α. Soft attention uses that expectation and draws nothing."),
      );
    },
  );
  return card(
    "Many glimpses, counted",
    canvas,
    el("div.transport", el("span.label", "Samples"), slider, count),
    distance,
  );
}
