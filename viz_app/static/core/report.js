// What `sat evaluate` writes, with the models lined up. docs/scoring.md defines each score.

/** @typedef {Estimate & {photos?: number}} Mean over photos */
/** @typedef {{correctness: Estimate, pointing: Estimate, phrases: number}} BoxScores */
/** @typedef {{epoch: number, train_loss: number, val_cider: number | null}} Epoch */

/**
 * @typedef {object} Report
 * @property {ModelScores[]} models
 * @property {Lineup} lineup
 * @property {{uniform?: BoxScores, centre?: BoxScores}} controls
 * @property {(Measures & {soft: string, none: string}) | null} [attention_gain] one model's scores less the other's
 * @property {string} [split]
 * @property {number} [beam]
 * @property {number} [blocked_cells]
 */

/**
 * @typedef {object} CaptionScores
 * @property {number} [photos]
 * @property {Estimate[]} [bleu_no_brevity_penalty]
 * @property {Estimate | null} [meteor]
 * @property {Mean} [cider]
 * @property {Mean} [invented]
 * @property {Mean} [doubled]
 * @property {Record<string, {wrong: number, photos: number}>} [gender]
 * @property {{said: number, unsupported: number}} [couples]
 */

/**
 * The scores that a model without attention has too.
 * @typedef {object} Measures
 * @property {Record<string, CaptionScores>} [captions]
 * @property {Record<string, Mean | undefined>} [naming] by data set
 * @property {Mean & {split?: string}} [pairs]
 * @property {{both_named?: Mean, own_half?: Estimate}} [side_by_side]
 * @property {Record<string, {right: number, wrong: number, photos: number}>} [portraits]
 */

/**
 * @typedef {object} AttentionScores
 * @property {Estimate} [entropy]
 * @property {Estimate} [penalty]
 * @property {Estimate} [region]
 * @property {BoxScores} [boxes]
 * @property {BoxScores} [another_photo]
 * @property {Record<"probability" | "attended" | "random", Estimate>} [deletion]
 * @property {Record<"steered" | "hidden" | "steered_control" | "hidden_control", Estimate> & {photos: number}} [removal]
 */

/**
 * @typedef {object} Scored
 * @property {string} name
 * @property {number} [lam]
 * @property {string} [weights]
 * @property {boolean} [edited]
 * @property {{curve?: Epoch[], best_epoch?: number, started_from?: {name: string, weights: string} | null}} [training]
 */

/** @typedef {Scored & Measures & AttentionScores} ModelScores */

export {};
