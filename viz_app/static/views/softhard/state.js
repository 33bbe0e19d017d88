/** @import { Trace } from "../../core/types.js" */

export const SOFT_HARD_STATE = {
  kept: { samples: 30 },
  perPhoto: {
    /** The seed that the hard model samples with, and what it then read. */
    seed: /** @type {number | null} */ (null),
    sampled: /** @type {Trace | null} */ (null),
  },
};
