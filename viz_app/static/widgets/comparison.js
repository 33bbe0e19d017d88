// Several models on one sentence: what the comparing views share.

import { mapsOf, sharedTop } from "../core/maps.js";
import { shownStep, traceOf } from "../core/traces.js";
import { describeHalf } from "../core/wording.js";
import { paintStep } from "../draw/attention.js";
import { el } from "./dom.js";
import { caption, transport } from "./player.js";

/** @import { App, Scope, Slide } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

/** @type {(app: App, scope: Scope, traceAt: (state: State) => Trace) => HTMLElement} */
export function comparisonPlayer(app, scope, traceAt) {
  return el("div.player", caption(app, scope, traceAt), transport(app, scope, traceAt));
}

/** @type {(state: State, trace: Trace) => string[]} */
export function ownCaptionLines(state, { model }) {
  const { decoding, text } = traceOf(state.scene.own, model.name);
  return decoding.sentence === null ? [`Own caption: ${text}`] : [];
}

/** @type {(state: State, traces: Trace[], title: (trace: Trace) => string) => Omit<Slide, "title">} */
export function comparisonSlide(state, traces, title) {
  const [step, top] = [shownStep(state, traces[0]), sharedTop(traces)];
  return {
    subject: traces[0].words[step],
    caption: { trace: traces[0], step },
    panels: traces.map((trace) => ({
      title: title(trace),
      overPhoto: (context) => paintStep(context, trace, step, top, state),
      lines: [`${describeHalf(mapsOf(trace)[step])}.`, "", ...ownCaptionLines(state, trace)],
    })),
    top,
  };
}
