/** @import { Trace } from "../../core/types.js" */

export const SOFT_HARD_STATE = {
  kept: {
    samples: 30,
    /** Whether it shows how the hard model learns, in place of what the two models read. */
    learn: false,
  },
  perPhoto: {
    /** The seed that the hard model samples with, and what it then read. */
    seed: /** @type {number | null} */ (null),
    sampled: /** @type {Trace | null} */ (null),
    /** Which of the word's draws is being rewarded, from 1. */
    draw: 1,
    said: /** @type {Said | null} */ (null),
  },
};

/**
 * The log-probability of one word on reading each single cell, and on reading blends all along.
 * @typedef {{by_cell: number[], soft: number}} Said
 */
