// Which trace and which word the state points at.

/** @import { State } from "./state.js" */
/** @import { Trace } from "./types.js" */

/** @type {(trace: Trace) => boolean} */
export const isHard = (trace) => trace.model.attention === "hard";

/** @type {(trace: Trace) => boolean} */
export const isSoft = (trace) => !isHard(trace);

/** @type {(traces: Trace[]) => Trace[]} */
export const byLambda = (traces) => traces.filter(isSoft).sort((a, b) => a.model.lam - b.model.lam);

/** @type {(traces: Trace[], name: string) => Trace} */
export const traceOf = (traces, name) => traces.find((trace) => trace.model.name === name) ?? traces[0];

/** @type {(state: State) => Trace} */
export const ownTrace = (state) => traceOf(state.scene.own, state.model);

/** @type {(state: State) => Trace[]} */
export const sharedTraces = (state) => state.followed ?? state.scene.shared;

/** @type {(state: State, trace: Trace) => number} */
export const pinnedStep = (state, trace) => Math.min(state.step, trace.words.length - 1);

/** @type {(state: State, trace: Trace) => number} */
export const shownStep = (state, trace) => Math.min(state.preview ?? state.step, trace.words.length - 1);

/** @type {(state: State) => number} */
export const gridSide = (state) => state.scene.own[0].alpha[0].length;

/** @type {(state: State, name: string) => {model: string, lastSoft: string}} */
export function choosingModel(state, name) {
  const trace = traceOf(state.scene.own, name);
  return { model: trace.model.name, lastSoft: isSoft(trace) ? trace.model.name : state.lastSoft };
}
