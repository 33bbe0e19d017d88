// Beam search, by the rules of sat_model/search.py. A caption is a chain of words, each holding the step that made it.

import { largest } from "./cells.js";
import { END, START, UNKNOWN } from "./words.js";

/** @import { Settings } from "./types.js" */

/** @typedef {Record<string, Float32Array>} Row one beam's share of each of a step's outputs */

/**
 * @typedef {object} Word
 * @property {number} number in the vocabulary
 * @property {number} step its place in the caption
 * @property {Word | null} before
 * @property {Row} made by this step of the decoder
 * @property {number} logP of the caption up to it
 * @property {number} rank log p / length ** length_penalty
 */

/** @typedef {(t: number, beams: (Word | null)[]) => Promise<Row[]>} Stepper */

/** @type {(last: Word | null) => Word[]} */
export const captionOf = (last) => (last ? [...captionOf(last.before), last] : []);

/** @type {(beam: Word | null) => boolean} */
const hasEnded = (beam) => beam?.number === END;

/**
 * The words that may not follow `last`.
 * @type {(last: Word | null, settings: Settings, smallWords: number[]) => number[]}
 */
function banned(last, settings, smallWords) {
  if (!last) return [START, UNKNOWN, END];
  const said = settings.block_repeats ? captionOf(last).map(({ number }) => number) : [];
  return [START, UNKNOWN, ...said.filter((number) => !smallWords.includes(number))];
}

/**
 * Grows captions after `prefix`, until all have ended or reached `max_words`. One that has ended keeps its score.
 * @param {Stepper} stepper
 * @param {Settings} settings
 * @param {number[]} prefix
 * @param {number[]} smallWords the only ones that may be said twice
 * @returns {Promise<{finished: Word[], grown: Word[]}>} the last words of the finished captions, best first, and every
 *   word that had a place in the beam
 */
export async function beamSearch(stepper, settings, prefix, smallWords) {
  /** @type {Word[]} */
  let beams = [];
  const grown = [];
  for (let step = 0; step < settings.max_words && !(step && beams.every(hasEnded)); step++) {
    const open = step ? beams.filter((beam) => !hasEnded(beam)) : [null];
    const rows = await stepper(step, open);
    const candidates = open.flatMap((before, row) => {
      const made = rows[row];
      const choices = made.log_probs.slice();
      for (const number of banned(before, settings, smallWords)) choices[number] = -Infinity;
      return (step < prefix.length ? [prefix[step]] : largest(choices, settings.beam)).map((number) => {
        const logP = (before?.logP ?? 0) + made.log_probs[number];
        return { number, step, before, made, logP, rank: logP / (step + 1) ** settings.length_penalty };
      });
    });
    beams = [...beams.filter(hasEnded), ...candidates].sort((a, b) => b.rank - a.rank).slice(0, settings.beam);
    grown.push(...beams.filter((beam) => beam.step === step));
  }
  return { finished: beams.some(hasEnded) ? beams.filter(hasEnded) : beams.slice(0, 1), grown };
}
