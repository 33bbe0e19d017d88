// All that the diagram shows: one word of one caption, and one cell to follow through it.

import { sharedTop } from "../../../core/maps.js";
import { remembered, sum } from "../../../core/numbers.js";
import { gridSide, ownTrace, shownStep } from "../../../core/traces.js";
import { followedCell } from "../cells.js";

/** @import { State } from "../../../core/state.js" */
/** @import { OpenedCaption } from "./state.js" */

/** @typedef {ReturnType<typeof momentOf>} Moment */

/**
 * The number that has a strip's strongest colour. Vectors that are added to each other share one.
 * @type {(opened: OpenedCaption) => {key: number, value: number}}
 */
const limitsOf = remembered(({ keys, values }) => {
  /** @type {(numbers: number[]) => number} */
  const limit = (numbers) => 1.5 * Math.sqrt(sum(numbers.map((number) => number ** 2)) / numbers.length) || 1;
  return { key: limit(keys.flat()), value: limit(values.flat()) };
});

/**
 * The trace has α, β and the words, so those show at once. The vectors are absent until the model has answered.
 * @param {State} state
 */
export function momentOf(state) {
  const trace = ownTrace(state);
  const [step, cell, side] = [shownStep(state, trace), followedCell(state), gridSide(state)];
  const { opened } = state;
  const alpha = trace.alpha[step].flat()[cell];
  return {
    state,
    trace,
    step,
    cell,
    side,
    alpha,
    /** How much of this cell's value goes into the context. */
    share: trace.location ? Number(trace.location[step] === cell) : alpha,
    previous: step === 0 ? "<start>" : trace.words[step - 1],
    top: sharedTop(state.scene.own),
    opened,
    inside: opened?.steps[step],
    limits: opened ? limitsOf(opened) : { key: 1, value: 1 },
  };
}

/**
 * With a true minus sign.
 * @type {(number: number, digits?: number) => string}
 */
export const decimal = (number, digits = 2) => Number(number.toFixed(digits)).toFixed(digits).replace("-", "−");
