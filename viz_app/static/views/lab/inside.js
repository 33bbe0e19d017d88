// The state of the views in this folder. core/state.js takes it in, so this file imports nothing but types.

/** @import { Scene, Trace } from "../../core/types.js" */

/** What stays when the photo changes. Layers, heads, ranks and snapshots count from 1, as on the page. */
export const FURTHER_STATE = {
  /** Transformer: null is the last layer, and the mean of the heads. */
  layer: /** @type {number | null} */ (null),
  head: /** @type {number | null} */ (null),
  /** Other captions: the beam's width. */
  width: 5,
  /** Learning: past the last snapshot means the last. */
  snapshot: 1,
  replaying: false,
  /** Learning: the page's stored snapshots, which the view puts here on entering. */
  learning: /** @type {import("./learning/snapshots.js").LearningRecord | null} */ (null),
  /** Camera: the word whose map is kept. Without one, it is the caption's first noun. */
  noun: "",
  camera: /** @type {"off" | "starting" | "live" | "giving way"} */ ("off"),
  /** The last frame that was captioned, as a scene with one trace. */
  frame: /** @type {Scene | null} */ (null),
};

/** What starts afresh with each photo. */
export const FURTHER_PER_PHOTO = {
  self_attention: /** @type {SelfAttention | null} */ (null),
  rank: 1,
  beam_search: /** @type {BeamSearch | null} */ (null),
};

/**
 * @typedef {object} SelfAttention
 * @property {number} cell
 * @property {number[][][]} weights by layer, head and cell
 * @property {number[][]} class_token by layer and head
 */

/** @typedef {{word: string, step: number, parent: number | null, score: number, captions: number[]}} Branch */
/** @typedef {{captions: (Trace & {score: number})[], branches: Branch[]}} BeamSearch */
