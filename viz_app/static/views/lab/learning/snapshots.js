// The training snapshots that viz_app/learning.py stores, unpacked into traces.

import { fromBase64 } from "../../../core/bytes.js";
import { range, remembered, sum } from "../../../core/numbers.js";

/** @typedef {Pick<Trace, "beta" | "log_prob" | "location"> & {maps: string, own: string}} Packed */
/** @typedef {Trace & {own: string}} SnapshotTrace */

/**
 * @typedef {object} LearningRecord
 * @property {number} version
 * @property {Trace["model"] & NonNullable<Trace["variant"]>} model the run's own checkpoint
 * @property {{epoch: number, of: number}} kept the epoch that it is from
 * @property {{step: number, loss: number, weights: string}[]} snapshots
 * @property {Record<string, {shared: Trace, snapshots: Packed[]}>} examples
 */

export const LEARNING_VERSION = 1;

/** @type {(maps: string, words: number) => number[][][]} */
function unpackMaps(maps, words) {
  const levels = Array.from(fromBase64(maps), (byte) => byte ** 2);
  const side = Math.sqrt(levels.length / words);
  return range(words).map((word) => {
    const map = levels.slice(word * side ** 2, (word + 1) * side ** 2);
    const total = sum(map);
    return range(side).map((row) => map.slice(row * side, (row + 1) * side).map((level) => level / total));
  });
}

/** @type {(record: LearningRecord) => Map<string | null, SnapshotTrace[]>} */
export const snapshotTraces = remembered(({ model: described, snapshots, examples }) => {
  const { score, family, edited, started_from, ...model } = described;
  /** @type {(shared: Trace, packed: Packed, index: number) => SnapshotTrace} */
  const unpack = (shared, { maps, ...rest }, index) => ({
    ...shared,
    ...rest,
    alpha: unpackMaps(maps, shared.words.length),
    variant: { score, family, edited, started_from },
    alternatives: shared.words.map(() => []),
    model: { ...model, name: `${model.name} at step ${snapshots[index].step}`, weights: snapshots[index].weights },
  });
  return new Map(
    Object.entries(examples).map(([id, example]) => [
      id,
      example.snapshots.map((packed, index) => unpack(example.shared, packed, index)),
    ]),
  );
});

/**
 * The record's name for the photo on screen. A saved snapshot is no example, and is known by its weights.
 * @type {(state: State, record: LearningRecord) => string | null}
 */
export function storedAs({ example, scene }, { snapshots, examples }) {
  const [{ model, image, screen }] = scene.own;
  if (screen?.view !== "learning" || !snapshots.some(({ weights }) => weights === model.weights)) return example;
  return Object.keys(examples).find((id) => examples[id].shared.image === image) ?? null;
}
