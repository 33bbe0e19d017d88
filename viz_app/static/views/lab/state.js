// The state of the Lab's views, and the answers that they hold.

/** @import { Stage } from "./diagram/plans.js" */
/** @import { LearningRecord } from "./learning/snapshots.js" */

export const LAB_STATE = {
  kept: {
    /** The diagram's stage whose equation is open. */
    stage: /** @type {Stage | null} */ (null),
    /** The beam's width. Until one is chosen it is Explore's, so that the best caption is the one seen there. */
    width: /** @type {number | null} */ (null),

    /** Whether the model may look only at the painted cells, or never at them. */
    only: false,
    /** Whether hiding the cells is shown beside steering away from them. */
    hiding: true,

    /** The word whose map the camera keeps. Without one, it is the caption's first noun. */
    noun: "",
    /** Which of them, from 1, where the caption has the word more than once. */
    nth: 1,
    camera: /** @type {"off" | "starting" | "live"} */ ("off"),
    /** The last frame that was captioned, as a scene with one trace. */
    frame: /** @type {Scene | null} */ (null),

    /** From 1. Past the last snapshot means the last. */
    snapshot: 1,
    replaying: false,
    /** The page's stored snapshots, which Learning puts here when it is built. */
    learning: /** @type {LearningRecord | null} */ (null),

    /** The encoder's layer and head, from 1. Null is the last layer, and the mean of the heads. */
    layer: /** @type {number | null} */ (null),
    head: /** @type {number | null} */ (null),
  },
  perPhoto: {
    chosenCell: /** @type {number | null} */ (null),
    /** The chosen one of the beam's captions, from 1. */
    rank: 1,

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

    opened: /** @type {OpenedCaption | null} */ (null),
    what_if: /** @type {WhatIf | null} */ (null),
    beam_search: /** @type {BeamSearch | null} */ (null),
    self_attention: /** @type {SelfAttention | null} */ (null),
    steer: /** @type {{after: Trace, control: Trace} | null} */ (null),
    /** `before` is the caption with nothing hidden, where hiding runs another encoder than the photo's caption did. */
    hide: /** @type {{after: Trace, before?: Trace} | null} */ (null),
    hideControl: /** @type {{control: Trace} | null} */ (null),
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

/**
 * @typedef {object} WhatIf
 * @property {Ranking[]} by_cell
 * @property {string[]} words
 * @property {Record<string, number>} distances
 * @property {number[]} mixture
 * @property {number[]} nwgm
 * @property {number[]} soft
 */

/** @typedef {{word: string, step: number, parent: number | null, score: number, captions: number[]}} Branch */
/** @typedef {{captions: (Trace & {score: number})[], branches: Branch[]}} BeamSearch */

/**
 * @typedef {object} SelfAttention
 * @property {number} cell
 * @property {number[][][]} weights by layer, head and cell
 * @property {number[][]} class_token by layer and head
 */
