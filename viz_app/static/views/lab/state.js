// The Lab's slice of the state. core/state.js takes it in, so this file imports nothing but types.

/** @import { Ranking, Trace } from "../../core/types.js" */
/** @import { Stage } from "./diagram/plans.js" */

/** What stays when the photo changes. */
export const LAB_STATE = {
  /** The diagram's stage whose equation is open. */
  stage: /** @type {Stage | null} */ (null),
  /** Steer: whether the model may look only at the painted cells, or never at them. */
  only: false,
  /** Steer: whether hiding the cells is shown beside steering away from them. */
  hiding: true,
};

/** What starts afresh with each photo. */
export const LAB_PER_PHOTO = {
  /** The cell that was clicked. It stays when the pointer leaves. */
  chosenCell: /** @type {number | null} */ (null),
  opened: /** @type {OpenedCaption | null} */ (null),
  what_if: /** @type {WhatIf | null} */ (null),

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
};

/**
 * `Service.open_caption`. Each vector is cut to its first numbers, and `sizes` has the full lengths.
 * @typedef {object} OpenedCaption
 * @property {{key: number, value: number, hidden: number}} sizes
 * @property {number[][]} keys one for each cell
 * @property {number[][]} values
 * @property {OpenedStep[]} steps
 */

/**
 * @typedef {object} OpenedStep
 * @property {number[]} scores one for each cell
 * @property {number[]} query
 * @property {number[]} glimpse
 * @property {number[]} context
 * @property {number[][]} gates i, f, o and g
 * @property {number[]} memory
 * @property {number[]} hidden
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
