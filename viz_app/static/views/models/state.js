/** @import { Trace } from "../../core/types.js" */

export const MODELS_STATE = {
  kept: {
    /** The names of the models that the visitor chose. */
    compared: /** @type {string[]} */ ([]),
  },
  perPhoto: {
    /** Every model on the first chosen one's caption, where that is not the shared sentence. */
    comparedTraces: /** @type {Trace[] | null} */ (null),
  },
};
