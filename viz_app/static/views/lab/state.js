// The Lab's slice of the state. core/state.js takes it in, so this file imports nothing but types.

/** @import { Ranking, Trace } from "../../core/types.js" */

/** What stays when the photo changes. */
export const LAB_STATE = {
  /** Steer: whether the model may look only at the painted cells, or never at them. */
  only: true,
};

/** What starts afresh with each photo. */
export const LAB_PER_PHOTO = {
  painted: /** @type {number[]} */ ([]),
  /** The painted cells during a stroke. */
  draft: /** @type {number[] | null} */ (null),
  controlSeed: 0,
  steer: /** @type {{after: Trace, control: Trace} | null} */ (null),
  open_step: /** @type {OpenedStep | null} */ (null),
  what_if: /** @type {WhatIf | null} */ (null),
};

/**
 * @typedef {object} OpenedStep
 * @property {string} previous_word
 * @property {number[]} query
 * @property {number[][]} scores
 * @property {number[][]} alpha
 * @property {number | null} location
 * @property {number[]} glimpse
 * @property {number} beta
 * @property {number[]} context
 * @property {number[][]} gates
 * @property {number[]} memory
 * @property {number[]} hidden
 * @property {Ranking} next_words
 */

/**
 * @typedef {object} WhatIf
 * @property {Ranking[]} by_cell
 * @property {string[]} words
 * @property {Record<string, number>} distances
 * @property {number[]} mixture
 * @property {number[]} nwgm
 * @property {number[]} soft
 */
