// One model on one caption: what Explore and Follow share.

import { mapsOf, peakOf, sharedTop, traceGrid } from "../core/maps.js";
import { isExternal, isNone, likeliestWords, shownStep } from "../core/traces.js";
import { cellName, describeMap, describeTrace } from "../core/wording.js";
import { paintSteeredStep } from "../draw/attention.js";
import { MARKER } from "../draw/palettes.js";
import { displayControls, modelControls } from "./controls.js";
import { bound, control, el } from "./dom.js";
import { attentionPanel, LARGE, stage } from "./panels.js";
import { caption, filmstrip, transport } from "./player.js";
import { alternatives, halfReadout, legend, shownWord, stepFigures, swatch } from "./readouts.js";

/** @import { App, Content, Scope, Slide, SlidePanel } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

/**
 * The top of the scale for one map, where `peers` share the scale unless the look says otherwise.
 * @type {(state: State, peers: Trace[], map: number[]) => number}
 */
export const topFor = (state, peers, map) => (state.scale === "word" ? peakOf(map) : sharedTop(peers));

/**
 * What the shown word's map amounts to.
 * @type {(scope: Scope, traceAt: (state: State) => Trace) => HTMLElement}
 */
export function wordFinding(scope, traceAt) {
  const reading = bound(
    scope,
    el("p.reading"),
    shownWord(traceAt),
    (trace, step) =>
      trace.location && [
        swatch(MARKER, "It read only "),
        `${cellName(trace.location[step], traceGrid(trace))}. The map shows each cell’s odds.`,
      ],
  );
  return el("div.finding", halfReadout(scope, traceAt), reading);
}

/**
 * @param {App} app
 * @param {Scope} scope
 * @param {object} parts
 * @param {(state: State) => Trace} parts.traceAt
 * @param {(state: State) => Trace[]} parts.peers the traces that share its scale
 * @param {Content} [parts.above]
 * @param {Content} [parts.below]
 * @param {Content} [parts.underWords] says what `decorate` puts under each word
 * @param {import("./player.js").Decorate} [parts.decorate]
 */
export function singleModelView(app, scope, { traceAt, peers, above, below, underWords, decorate }) {
  /** @type {(state: State, map?: number[]) => number} */
  const top = (state, map = mapsOf(traceAt(state))[shownStep(state, traceAt(state))]) =>
    topFor(state, peers(state), map);
  return [
    stage(
      app,
      scope,
      attentionPanel(app, scope, { name: "main", size: LARGE, traceAt, top }),
      legend(scope, top, traceAt),
      above,
      modelControls(app, scope),
      caption(app, scope, traceAt, { decorate }),
      underWords,
      transport(app, scope, traceAt),
      wordFinding(scope, traceAt),
      alternatives(scope, traceAt),
      stepFigures(scope, traceAt),
      below,
      displayControls(app, scope, { scale: true }),
    ),
    control("filmstrip", filmstrip(app, scope, traceAt, top)),
  ];
}

/** @type {(state: State, trace: Trace, peers: Trace[], under?: string[]) => Slide} */
export function singleModelSlide(state, trace, peers, under) {
  const step = shownStep(state, trace);
  const top = topFor(state, peers, mapsOf(trace)[step]);
  const finding = describeMap(trace, step);
  const about = describeTrace(trace, state.scene.lineup);
  /** @returns {SlidePanel} */
  function numbers() {
    const { ranking, said } = likeliestWords(trace, step);
    const gate = `The gate β is ${trace.beta[step].toFixed(2)}.`;
    return { title: "The likeliest words here", bars: ranking, marked: said, lines: ["", finding, gate, "", about] };
  }
  return {
    title: `${isNone(trace) ? "What the model reads" : "Where the model looks"} for “${trace.words[step]}”`,
    subject: `${trace.model.name}-${trace.words[step]}`,
    caption: { trace, step, under },
    panels: [
      { weight: 1.7, overPhoto: (context) => paintSteeredStep(context, trace, step, top, state) },
      isExternal(trace) ? { lines: [finding, "", about] } : numbers(),
    ],
    top,
  };
}
