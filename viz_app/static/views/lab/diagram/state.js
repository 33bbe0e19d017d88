/** @import { Stage } from "./plans.js" */

export const DIAGRAM_STATE = {
  kept: {
    /** The stage whose equation is open. */
    stage: /** @type {Stage | null} */ (null),
  },
  perPhoto: {
    chosenCell: /** @type {number | null} */ (null),
    opened: /** @type {OpenedCaption | null} */ (null),
  },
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
