// One model on one caption: what Explore and Follow share.

import { mapsOf, peakOf, sharedTop, traceGrid } from "../core/maps.js";
import { isExternal, isNone, likeliestWords, shownStep } from "../core/traces.js";
import { cellName, describeMap, describeTrace } from "../core/wording.js";
import { paintStep } from "../draw/attention.js";
import { MARKER } from "../draw/palettes.js";
import { el } from "./dom.js";
import { halfReadout, ofWord, swatch } from "./readouts.js";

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
 * @type {(traceAt: (state: State) => Trace) => HTMLElement}
 */
export function wordFinding(traceAt) {
  /** @type {(trace: Trace, step: number) => Content} */
  const reading = (trace, step) =>
    trace.location && [
      swatch(MARKER, "It read only "),
      `${cellName(trace.location[step], traceGrid(trace))}. The map shows each cell’s odds.`,
    ];
  return el("div.finding", halfReadout(traceAt), el("p.note", ofWord(traceAt, reading)));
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
      { weight: 1.7, overPhoto: (context) => paintStep(context, trace, step, top, state) },
      isExternal(trace) ? { lines: [finding, "", about] } : numbers(),
    ],
    top,
  };
}
