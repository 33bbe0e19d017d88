// What one cell read inside the encoder, as maps.

import { sideOf } from "../../../core/maps.js";
import { ascending, remembered, sum } from "../../../core/numbers.js";

/** @import { SelfAttention } from "./state.js" */

const BRIGHTEST_CELLS = 6;

/** @type {(weights: number[]) => number[]} */
function timesUniform(weights) {
  const even = sum(weights) / weights.length || 1;
  return weights.map((weight) => weight / even);
}

/** For each layer, the mean of its heads and then each head. They share a scale, chosen as `sharedTop` chooses. */
const layersOf = remembered((/** @type {SelfAttention} */ { weights, class_token }) =>
  weights.map((heads, layer) => {
    const mean = heads[0].map((_, cell) => sum(heads.map((head) => head[cell])));
    const maps = [mean, ...heads].map(timesUniform);
    const tops = ascending(maps.map((map) => ascending(map).at(-BRIGHTEST_CELLS) ?? 0));
    const tokens = [sum(class_token[layer]) / heads.length, ...class_token[layer]];
    return { maps, tokens, top: Math.ceil(Math.max(4, tops[tops.length >> 1])) };
  }),
);

/**
 * A layer that the encoder lacks means its last, and a head that it lacks means their mean.
 * @param {SelfAttention} answer
 * @param {number | null} wantedLayer
 * @param {number | null} wantedHead
 */
export function readingOf(answer, wantedLayer, wantedHead) {
  const layers = answer.weights.length;
  const layer = Math.min(wantedLayer ?? layers, layers);
  const { maps, tokens, top } = layersOf(answer)[layer - 1];
  const head = wantedHead !== null && wantedHead < maps.length ? wantedHead : null;
  return { layers, layer, head, map: maps[head ?? 0], token: tokens[head ?? 0], top };
}

/**
 * The share of a map that lies outside `cell` and the eight round it.
 * @type {(map: number[], cell: number) => number}
 */
export function farShare(map, cell) {
  const side = sideOf(map);
  /** @type {(other: number) => boolean} */
  const far = (other) =>
    Math.abs((other % side) - (cell % side)) > 1 || Math.abs(Math.floor(other / side) - Math.floor(cell / side)) > 1;
  return sum(map.filter((_, other) => far(other))) / map.length;
}
