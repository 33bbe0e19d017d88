// The Lab's answers about one step and one search, in the shapes that viz_app/server gives them.

import { range, sum } from "../../core/numbers.js";
import { CELLS, largest, rounded, rowsOf, toPlaces } from "./cells.js";
import { captionOf } from "./search.js";

/** @import { Captioner } from "./captioner.js" */
/** @import { EncodedPhoto } from "./models.js" */
/** @import { Row } from "./search.js" */

const DIGITS = 4;
const WEIGHT_DIGITS = 3;
const DRAWN_NUMBERS = 24;
const COMPARED_WORDS = 5;

/** @type {(model: Captioner, photo: EncodedPhoto, trace: Trace) => Promise<object>} */
export async function openCaption(model, photo, trace) {
  const { start, said } = await model.replay(photo, trace, trace.words.length);
  /** @type {(vector: Float32Array) => number[]} */
  const drawn = (vector) => Array.from(vector.subarray(0, DRAWN_NUMBERS), (value) => toPlaces(value, 2));
  const sizes = { key: start.keys.dims[2], value: start.a.dims[2], hidden: start.h.dims[2] };
  return {
    sizes,
    keys: rowsOf(start.keys.data, sizes.key).map(drawn),
    values: rowsOf(start.a.data, sizes.value).map(drawn),
    steps: said.map(({ made }) => ({
      scores: rounded(made.e, DIGITS),
      query: drawn(made.query),
      glimpse: drawn(made.glimpse),
      context: drawn(made.z),
      gates: rowsOf(made.gates, sizes.hidden).map(drawn),
      memory: drawn(made.next_c),
      hidden: drawn(made.next_h),
    })),
  };
}

/** @type {(model: Captioner, photo: EncodedPhoto, trace: Trace, step: number) => Promise<object>} */
export async function whatIf(model, photo, trace, step) {
  const { soft, byCell, softly } = await model.readEachCell(photo, trace, step);
  const [mixture, meanLog] = [0, 0].map(() => new Float64Array(soft.log_probs.length));
  for (const [cell, { log_probs }] of byCell.entries()) {
    for (let word = 0; word < mixture.length; word++) {
      mixture[word] += soft.alpha[cell] * Math.exp(log_probs[word]);
      meanLog[word] += soft.alpha[cell] * log_probs[word];
    }
  }
  const geometric = Array.from(meanLog, Math.exp);
  const total = sum(geometric);
  /** @type {Record<string, number[]>} */
  const p = {
    mixture: [...mixture],
    nwgm: geometric.map((value) => value / total),
    soft: Array.from(soft.log_probs, Math.exp),
  };
  const top = largest(
    p.soft.map((value, word) => Math.max(value, p.mixture[word], p.nwgm[word])),
    COMPARED_WORDS,
  );
  /** @type {(pair: string) => [string, number]} */
  const distance = (pair) => {
    const [one, other] = pair.split("-").map((name) => p[name]);
    return [pair, sum(one.map((value, word) => Math.abs(value - other[word]))) / 2];
  };
  /** @type {(all: number[]) => number[]} */
  const atTop = (all) => top.map((word) => all[word]);
  /** @type {(made: Row) => number} */
  const ownWord = ({ log_probs }) => toPlaces(log_probs[softly.number], DIGITS);
  return {
    said: { by_cell: byCell.map(ownWord), soft: ownWord(softly.made) },
    by_cell: byCell.map(({ log_probs }) => model.likeliest(log_probs, 3)),
    words: top.map((word) => model.vocabulary.words[word]),
    distances: Object.fromEntries(["mixture-nwgm", "mixture-soft", "nwgm-soft"].map(distance)),
    ...Object.fromEntries(Object.entries(p).map(([name, all]) => [name, rounded(atTop(all), DIGITS)])),
  };
}

/** @type {(photo: EncodedPhoto, cell: number) => Promise<object>} */
export async function selfAttention(photo, cell) {
  const { data, dims } = await photo.attention();
  const [layers, heads] = dims;
  const tokens = 1 + CELLS; // The class token comes first.
  const rows = range(layers).map((layer) =>
    range(heads).map((head) => {
      const start = ((layer * heads + head) * tokens + 1 + cell) * tokens;
      return rounded(data.subarray(start, start + tokens), WEIGHT_DIGITS);
    }),
  );
  return {
    cell,
    weights: rows.map((layer) => layer.map((row) => row.slice(1))),
    class_token: rows.map((layer) => layer.map((row) => row[0])),
  };
}

/** @type {(model: Captioner, photo: EncodedPhoto, beam: number) => Promise<object>} */
export async function searchTree(model, photo, beam) {
  const { finished, grown, traces } = await model.allCaptions(photo, beam);
  const captions = finished.map(captionOf);
  return {
    captions: traces.map((trace, place) => ({ ...trace, score: toPlaces(finished[place].rank, DIGITS) })),
    branches: grown.map((word) => ({
      word: model.vocabulary.words[word.number],
      step: word.step,
      parent: word.before && grown.indexOf(word.before),
      score: toPlaces(word.rank, DIGITS),
      captions: range(captions.length).filter((place) => captions[place].includes(word)),
    })),
  };
}
