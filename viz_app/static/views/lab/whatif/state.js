/** @import { Ranking } from "../../../core/types.js" */

export const WHAT_IF_STATE = {
  kept: {},
  perPhoto: {
    chosenCell: /** @type {number | null} */ (null),
    what_if: /** @type {WhatIf | null} */ (null),
  },
};

/**
 * @typedef {object} WhatIf
 * @property {Ranking[]} by_cell
 * @property {string[]} words
 * @property {Record<string, number>} distances
 * @property {number[]} mixture
 * @property {number[]} nwgm
 * @property {number[]} soft
 */
