// One model on one caption: what Explore and Follow share.

import { mapsOf, peakOf, sharedTop, traceGrid } from "../core/maps.js";
import { isExternal, isNone, likeliestWords, shownStep } from "../core/traces.js";
import { cellName, describeMap, describeTrace } from "../core/wording.js";
import { paintSteeredStep } from "../draw/attention.js";
import { MARKER } from "../draw/palettes.js";
import { bound, el } from "./dom.js";
import { halfReadout, shownWord, swatch } from "./readouts.js";

/** @import { Scope, Slide, SlidePanel } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

/**
 * The top of the scale for one map, where `peers` share the scale unless the look says otherwise.
 * @type {(state: State, peers: Trace[], map: number[]) => number}
 */
export const topFor = (state, peers, map) => (state.scale === "word" ? peakOf(map) : sharedTop(peers));

/**
 * `topFor` a view's own trace. The map is the shown word's, unless another is given.
 * @type {(traceAt: (state: State) => Trace, peersAt: (state: State) => Trace[]) => (state: State, map?: number[]) => number}
 */
export const scaleTopOf = (traceAt, peersAt) => (state, map) =>
  topFor(state, peersAt(state), map ?? mapsOf(traceAt(state))[shownStep(state, traceAt(state))]);

/**
 * What the shown word's map amounts to.
 * @type {(scope: Scope, traceAt: (state: State) => Trace) => HTMLElement}
 */
export function wordFinding(scope, traceAt) {
  const reading = bound(
    scope,
    el("p.note"),
    shownWord(traceAt),
    (trace, step) =>
      trace.location && [
        swatch(MARKER, "It read only "),
        `${cellName(trace.location[step], traceGrid(trace))}. The map shows each cell’s odds.`,
      ],
  );
  return el("div.finding", halfReadout(scope, traceAt), reading);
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
