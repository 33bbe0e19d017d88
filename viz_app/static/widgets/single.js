// One model on one caption: the layout and the slide of Explore and of Follow.

import { mapsOf, peakOf, sharedTop } from "../core/maps.js";
import { shownStep } from "../core/traces.js";
import { paintStep } from "../draw/attention.js";
import { displayControls, modelControls } from "./controls.js";
import { attentionPanel, LARGE, stage } from "./panels.js";
import { caption, filmstrip, transport } from "./player.js";
import { alternatives, legend, stepFigures } from "./readouts.js";

/** @import { App, Content, Scope, Slide } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

/**
 * The top of the scale for one map, where `peers` share the scale unless the look says otherwise.
 * @type {(state: State, peers: Trace[], map: number[]) => number}
 */
export const topFor = (state, peers, map) => (state.scale === "word" ? peakOf(map) : sharedTop(peers));

/**
 * @param {App} app
 * @param {Scope} scope
 * @param {{traceAt: (state: State) => Trace, peers: (state: State) => Trace[], above?: Content, below?: Content, decorate?: import("./player.js").Decorate}} parts
 */
export function singleModelView(app, scope, { traceAt, peers, above, below, decorate }) {
  /** @type {(state: State, map?: number[]) => number} */
  const top = (state, map = mapsOf(traceAt(state))[shownStep(state, traceAt(state))]) =>
    topFor(state, peers(state), map);
  return [
    stage(
      app,
      scope,
      attentionPanel(app, scope, { name: "main", size: LARGE, traceAt, top }),
      legend(scope, top),
      above,
      modelControls(app, scope),
      caption(app, scope, traceAt, { decorate }),
      transport(app, scope, traceAt),
      alternatives(scope, traceAt),
      stepFigures(scope, traceAt),
      below,
      displayControls(app, scope, { scale: true }),
    ),
    filmstrip(app, scope, traceAt, top),
  ];
}

/** @type {(state: State, trace: Trace, peers: Trace[], under?: string[]) => Slide} */
export function singleModelSlide(state, trace, peers, under) {
  const step = shownStep(state, trace);
  const top = topFor(state, peers, mapsOf(trace)[step]);
  return {
    title: `Where the model looks for “${trace.words[step]}”`,
    subject: trace.model.name,
    caption: { trace, step, under },
    panels: [{ overPhoto: (context) => paintStep(context, trace, step, top, state) }],
    top,
  };
}
