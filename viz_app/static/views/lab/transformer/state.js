export const TRANSFORMER_STATE = {
  /** Both count from 1, as on the page. Null is the last layer, and the mean of the heads. */
  kept: {
    layer: /** @type {number | null} */ (null),
    head: /** @type {number | null} */ (null),
  },
  perPhoto: {
    chosenCell: /** @type {number | null} */ (null),
    self_attention: /** @type {SelfAttention | null} */ (null),
  },
};

/**
 * @typedef {object} SelfAttention
 * @property {number} cell
 * @property {number[][][]} weights by layer, head and cell
 * @property {number[][]} class_token by layer and head
 */
