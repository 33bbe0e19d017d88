/** @import { Trace } from "../../../core/types.js" */

export const STEER_STATE = {
  kept: {
    /** Whether the model may look only at the painted cells, or never at them. */
    only: false,
    /** Whether hiding the cells is shown beside steering away from them. */
    hiding: true,
  },
  perPhoto: {
    painted: /** @type {number[]} */ ([]),
    /** The painted cells during a stroke. */
    draft: /** @type {number[] | null} */ (null),
    /** The painted cells before each change, oldest first. */
    strokes: /** @type {number[][]} */ ([]),
    /** The word at which steering starts, from 1. */
    steerFrom: 1,
    controlSeed: 0,
    /** The word picked in each result's caption, from 1. With 0 or none, the result follows the word in Before. */
    picked: /** @type {number[]} */ ([]),
    steer: /** @type {{after: Trace, control: Trace} | null} */ (null),
    hide: /** @type {Trace | null} */ (null),
    hideControl: /** @type {Trace | null} */ (null),
  },
};
