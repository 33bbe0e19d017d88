/** @import { Trace } from "../../core/types.js" */

export const WHY_STATE = {
  kept: {
    /** What the soft model's scores are multiplied by. */
    sharpness: 1,
  },
  perPhoto: {
    /** The soft model's caption at that sharpness. */
    sharpened: /** @type {Trace | null} */ (null),
  },
};
