// The two models that are compared, and the cells drawn at the hard one's odds.

import { drawCells, mapsOf, sharedTop } from "../../core/maps.js";
import { sharedTraces, traceOf, tracesNamed } from "../../core/traces.js";

/** @type {(state: State) => Trace} */
export const softSide = (state) => traceOf(tracesNamed(sharedTraces(state), state.scene.lineup.soft), state.lastSoft);

/** @type {(state: State) => Trace} */
export const unsampled = (state) => traceOf(tracesNamed(sharedTraces(state), state.scene.lineup.hard), state.lastHard);

/**
 * A sample stands until the next one comes, but only while it is of the model and the sentence on screen.
 * @type {(state: State) => Trace}
 */
export function hardSide(state) {
  const [{ sampled, seed }, plain] = [state, unsampled(state)];
  return seed !== null && sampled?.text === plain.text && sampled.model.name === plain.model.name ? sampled : plain;
}

/** @type {(state: State) => number} */
export const top = (state) => sharedTop([softSide(state), unsampled(state)]);

/** @type {(trace: Trace, step: number, count: number) => Draw[]} */
export const drawsFor = (trace, step, count) =>
  drawCells(mapsOf(trace)[step], count, (trace.decoding.seed ?? 0) * 64 + step);
