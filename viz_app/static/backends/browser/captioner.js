// One decoder: photos in, traces out, as in sat_model/captioner.py. The equations are all in the ONNX graphs.

import { range } from "../../core/numbers.js";
import { CELLS, GRID, largest, maskOf, rounded, rowsOf, toPlaces } from "./cells.js";
import { tensor } from "./onnx.js";
import { seededGenerator } from "./random.js";
import { beamSearch, captionOf } from "./search.js";
import { END_WORD, START, textOf, UNKNOWN } from "./words.js";

/** @import { EncodedPhoto } from "./models.js" */
/** @import { Graph, Values } from "./onnx.js" */
/** @import { Row, Word } from "./search.js" */
/** @import { Settings, Site, SiteModel } from "./types.js" */
/** @import { Vocabulary } from "./words.js" */

/** @typedef {ReturnType<typeof createCaptioner>} Captioner */

const PAGE_DIGITS = 5;
const ALTERNATIVES = 5;
const FOR_A_TRACE = ["alpha", "s", "beta", "next_h", "next_c", "log_probs"];
const EVERYTHING = [...FOR_A_TRACE, "e", "glimpse", "z", "gates", "query"];
const EVERY_CELL = range(CELLS);

/** @type {(settings: Settings, t: number) => Uint8Array} */
function allowedAt({ steering, hidden = [] }, t) {
  const allowed = maskOf(steering.findLast(({ step }) => step <= t)?.cells ?? EVERY_CELL);
  for (const cell of hidden) allowed[cell] = 0;
  return allowed;
}

/** @type {<T extends Float32Array | Uint8Array>(rows: T[], Kind: new (length: number) => T) => T} */
function joined(rows, Kind) {
  const all = new Kind(rows.length * rows[0].length);
  for (const [place, row] of rows.entries()) all.set(row, place * row.length);
  return all;
}

/**
 * @param {Site} site
 * @param {SiteModel} model
 * @param {Graph} startGraph
 * @param {Graph} stepGraph
 * @param {Vocabulary} vocabulary
 */
export function createCaptioner(site, { info, variant, maxWords }, startGraph, stepGraph, vocabulary) {
  const [isHard, isNone] = [info.attention === "hard", info.attention === "none"];
  const usual = { ...site.decoding, max_words: maxWords };

  /** @type {(trace: Trace) => Settings} */
  const settingsOf = (trace) => ({ ...site.decoding, ...trace.decoding, hidden: trace.hidden });

  /** @type {(photo: EncodedPhoto, hidden?: number[]) => Promise<Record<string, Values>>} */
  const annotate = async (photo, hidden = []) =>
    startGraph({ features: await photo.features(hidden), hidden: tensor("bool", maskOf(hidden), CELLS) }, [
      "a",
      "keys",
      "h",
      "c",
    ]);

  /**
   * One step for each of `beams`. A null beam has no word yet.
   * @param {Record<string, Values>} start
   * @param {(Word | null)[]} beams
   * @param {{allowed: Uint8Array[], sharpness: number, hard?: boolean, noise?: Float32Array}} gaze
   * @param {string[]} outputs
   * @returns {Promise<Row[]>}
   */
  async function step(start, beams, gaze, outputs) {
    const { allowed, sharpness, hard = false, noise = new Float32Array(CELLS).fill(1) } = gaze;
    const count = beams.length;
    /** @param {"h" | "c"} name */
    const state = (name) => {
      const rows = beams.map((beam) => beam?.made[`next_${name}`] ?? start[name].data);
      return tensor("float32", joined(rows, Float32Array), 1, count, rows[0].length);
    };
    const words = BigInt64Array.from(beams, (beam) => BigInt(beam?.number ?? START));
    const inputs = {
      ...start,
      y: tensor("int64", words, 1, count),
      h: state("h"),
      c: state("c"),
      allowed: tensor("bool", joined(allowed, Uint8Array), 1, count, CELLS),
      hard: tensor("bool", Uint8Array.of(Number(hard)), 1),
      noise: tensor("float32", noise, CELLS),
      sharpness: tensor("float32", Float32Array.of(isNone ? 0 : sharpness), 1),
    };
    const results = Object.entries(await stepGraph(inputs, outputs));
    return range(count).map((row) =>
      Object.fromEntries(
        results.map(([name, { data }]) => [
          name,
          data.subarray((row * data.length) / count, ((row + 1) * data.length) / count),
        ]),
      ),
    );
  }

  /** @type {(photo: EncodedPhoto, settings: Settings, given?: string[], outputs?: string[], hard?: boolean) => Promise<Awaited<ReturnType<typeof beamSearch>> & {start: Record<string, Values>}>} */
  async function search(photo, settings, given = [], outputs = FOR_A_TRACE, hard = isHard) {
    const start = await annotate(photo, settings.hidden);
    const random = settings.seed === null ? null : seededGenerator(settings.seed);
    /** @type {import("./search.js").Stepper} */
    const stepper = (t, beams) => {
      const noise = random ? Float32Array.from(EVERY_CELL, random.exponential) : undefined;
      const allowed = new Array(beams.length).fill(allowedAt(settings, t));
      return step(start, beams, { allowed, sharpness: settings.sharpness, hard, noise }, outputs);
    };
    return { start, ...(await beamSearch(stepper, settings, given.map(vocabulary.numberOf), vocabulary.smallWords)) };
  }

  /** @type {(logProbs: Float32Array, count: number) => Ranking} */
  const likeliest = (logProbs, count) =>
    largest(logProbs, count).map((number) => [vocabulary.words[number], toPlaces(Math.exp(logProbs[number]), 6)]);

  /**
   * `given` are the first words as they were typed, which the vocabulary may not hold.
   * @type {(photo: EncodedPhoto, last: Word, settings: Settings, given?: string[]) => Trace}
   */
  function traceOf(photo, last, { hidden, ...decoding }, given = []) {
    const said = captionOf(last);
    const words = said.map(({ number }, t) => given[t] ?? vocabulary.words[number]);
    /** @type {(value: (word: Word) => number) => number[]} */
    const perWord = (value) => rounded(said.map(value), PAGE_DIGITS);
    return {
      ...{ format: "sat-trace", version: site.traceVersion },
      image: photo.name,
      text: textOf(words),
      truncated: words.at(-1) !== END_WORD,
      words,
      alpha: said.map(({ made }) => rowsOf(rounded(made.alpha, PAGE_DIGITS), GRID)),
      location: isHard ? said.map(({ made }) => Number(made.s[0])) : null,
      beta: perWord(({ made }) => made.beta[0]),
      log_prob: perWord(({ made, number }) => made.log_probs[number]),
      unknown: said.map(({ number }) => number === UNKNOWN),
      alternatives: said.map(({ made }) => likeliest(made.log_probs, ALTERNATIVES)),
      model: info,
      decoding,
      ...(hidden?.length ? { hidden } : {}),
      ...(variant ? { variant } : {}),
    };
  }

  /** @type {(photo: EncodedPhoto, settings: Settings, given?: string[]) => Promise<Trace>} */
  const best = async (photo, settings, given) =>
    traceOf(photo, (await search(photo, settings, given)).finished[0], settings, given);

  /**
   * The decoder on a trace's first `count` words, with all that it computed on the way.
   * @type {(photo: EncodedPhoto, trace: Trace, count: number, hard?: boolean) => Promise<{start: Record<string, Values>, said: Word[]}>}
   */
  async function replay(photo, trace, count, hard) {
    const settings = { ...settingsOf(trace), max_words: count };
    const { start, finished } = await search(photo, settings, trace.words, EVERYTHING, hard);
    return { start, said: captionOf(finished[0]) };
  }

  return {
    info,
    vocabulary,
    likeliest,
    replay,

    /**
     * The model without attention ignores a sharpness, as a soft one ignores a seed.
     * @type {(photo: EncodedPhoto, beam: number, changes?: {hidden?: number[], sharpness?: number}) => Promise<Trace>}
     */
    caption: (photo, beam, { hidden, sharpness = 1 } = {}) =>
      best(photo, { ...usual, beam, hidden, sharpness: isNone ? 1 : sharpness }),

    /** @type {(photo: EncodedPhoto, sentence: string, words: string[], seed?: number | null) => Promise<Trace>} */
    follow(photo, sentence, words, seed = null) {
      const settings = { ...site.decoding, max_words: site.limits.maxWords + 1, sentence, seed: isHard ? seed : null };
      return best(photo, settings, [...words, END_WORD]);
    },

    /** @type {(photo: EncodedPhoto, trace: Trace, step: number, cells: number[]) => Promise<Trace>} */
    steer(photo, trace, step, cells) {
      const settings = {
        ...settingsOf(trace),
        sentence: null,
        steering: cells.length < CELLS ? [{ step, cells }] : [],
      };
      return best(photo, settings, trace.words.slice(0, step));
    },

    /** @type {(photo: EncodedPhoto, beam: number) => Promise<{finished: Word[], grown: Word[], traces: Trace[]}>} */
    async allCaptions(photo, beam) {
      const settings = { ...usual, beam };
      const { finished, grown } = await search(photo, settings);
      return { finished, grown, traces: finished.map((last) => traceOf(photo, last, settings)) };
    },

    /**
     * The step that makes word `t`: with soft attention, and on reading each single cell.
     * `softly` is that word, had every word so far been read with soft attention.
     * @type {(photo: EncodedPhoto, trace: Trace, t: number) => Promise<{soft: Row, byCell: Row[], softly: Word}>}
     */
    async readEachCell(photo, trace, t) {
      const settings = settingsOf(trace);
      const { start, said } = await replay(photo, trace, t + 1);
      const allowed = [allowedAt(settings, t), ...EVERY_CELL.map((cell) => maskOf([cell]))];
      const beams = allowed.map(() => said[t].before);
      const [soft, ...byCell] = await step(start, beams, { ...settings, allowed }, ["alpha", "log_probs"]);
      return { soft, byCell, softly: (isHard ? (await replay(photo, trace, t + 1, false)).said : said)[t] };
    },
  };
}
