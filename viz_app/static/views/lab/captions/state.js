/** @import { Trace } from "../../../core/types.js" */

export const CAPTIONS_STATE = {
  kept: {
    /** The beam's width. Until one is chosen it is Explore's, so that the best caption is the one seen there. */
    width: /** @type {number | null} */ (null),
  },
  perPhoto: {
    /** The chosen caption, from 1. */
    rank: 1,
    beam_search: /** @type {BeamSearch | null} */ (null),
  },
};

/** @typedef {{word: string, step: number, parent: number | null, score: number, captions: number[]}} Branch */
/** @typedef {{captions: (Trace & {score: number})[], branches: Branch[]}} BeamSearch */
