/** @import { LearningRecord } from "./snapshots.js" */

export const LEARNING_STATE = {
  kept: {
    /** From 1. Past the last snapshot means the last. */
    snapshot: 1,
    replaying: false,
    /** The page's stored snapshots, which the view puts here when it is built. */
    learning: /** @type {LearningRecord | null} */ (null),
  },
  perPhoto: {},
};
