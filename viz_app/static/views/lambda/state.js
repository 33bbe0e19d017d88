/** @import { Trace } from "../../core/types.js" */

export const LAMBDA_STATE = {
  kept: {
    /** The name of the chosen family of models. Without one, it is the first. */
    sweep: "",
  },
  perPhoto: {
    /** Every model on the caption of the sweep's first, where that is not the shared sentence. */
    sweepTraces: /** @type {Trace[] | null} */ (null),
  },
};
