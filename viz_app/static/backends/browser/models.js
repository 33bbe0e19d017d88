// The site's encoders and decoders, loaded when first needed, and the features of recent photos.

import { fromBase64 } from "../../core/bytes.js";
import { Refusal } from "../../core/errors.js";
import { sum } from "../../core/numbers.js";
import { createCaptioner } from "./captioner.js";
import { CELLS, maskOf } from "./cells.js";
import { loadedOnce } from "./downloads.js";
import { RuntimeFailure, tensor } from "./onnx.js";
import { createVocabulary } from "./words.js";

/** @import { Captioner } from "./captioner.js" */
/** @import { Downloader } from "./downloads.js" */
/** @import { Graph, Values } from "./onnx.js" */
/** @import { Download, PhotoSource, Site } from "./types.js" */

/**
 * One photo, as one encoder sees it.
 * @typedef {object} EncodedPhoto
 * @property {string} name
 * @property {(hidden?: number[]) => Promise<Values>} features
 * @property {() => Promise<Values>} encodeAfresh the features from this runtime, even where Python's are at hand
 * @property {() => Promise<Values>} attention (layers, heads, 1 + L, 1 + L)
 */

/** @typedef {ReturnType<typeof createModels>} Models */

const RECENT_FEATURES = 8;
// How far a known answer may be from Python's, as a share of its length. The encoder's weights are rounded to int8.
const [DECODER_ERROR, ENCODER_ERROR] = [0.01, 0.25];

/** @type {(ours: Iterable<number>, known: number[] | Float32Array, allowed: number) => void} */
function requireNear(ours, known, allowed) {
  const errors = Array.from(ours, (value, place) => (value - known[place]) ** 2);
  const length = sum(Array.from(known, (value) => value ** 2));
  if (!(sum(errors) <= allowed ** 2 * length)) throw new RuntimeFailure("wrong"); // NaN fails too.
}

/**
 * Remembers the results for the last `size` keys.
 * @param {number} size
 * @returns {(key: string, compute: () => Promise<Values>) => Promise<Values>}
 */
function recent(size) {
  const kept = new Map();
  return async (key, compute) => {
    const value = kept.get(key) ?? (await compute());
    kept.delete(key);
    kept.set(key, value);
    if (kept.size > size) kept.delete(kept.keys().next().value);
    return value;
  };
}

/**
 * @param {Site} site
 * @param {Downloader} download
 * @param {(file: Download) => Promise<Graph>} graph
 */
export function createModels(site, download, graph) {
  const [recentFeatures, lastAttention] = [recent(RECENT_FEATURES), recent(1)];
  const described = Object.fromEntries(site.models.map((model) => [model.info.name, model]));

  const vocabulary = loadedOnce(async (/** @type {string} */ path) => {
    const [model] = site.models.filter((each) => each.vocabulary.path === path);
    return createVocabulary(JSON.parse(new TextDecoder().decode(await download(model.vocabulary))));
  });

  /** @type {(name: string) => Promise<Captioner>} */
  const captioner = loadedOnce(async (name) => {
    const model = described[name];
    const parts = await Promise.all([graph(model.start), graph(model.step), vocabulary(model.vocabulary.path)]);
    return createCaptioner(site, model, ...parts);
  });

  /** @type {(source: PhotoSource, encoder: string) => EncodedPhoto} */
  function encoded(source, encoder) {
    const { side, file } = site.encoders[encoder];
    const example = "example" in source ? site.examples[source.example] : null;
    const own = "pixels" in source ? source.pixels[side] : null;
    if (!example && !own) throw new Refusal("The site has changed since that photo was opened. Open the photo again.");
    const stored = example?.encoded[encoder];
    const key = `${encoder} ${stored?.pixels.path ?? own}`;

    /** @type {(output: string, hidden: number[]) => Promise<Values>} */
    async function encode(output, hidden) {
      const [run, rgb] = await Promise.all([graph(file), stored ? download(stored.pixels) : fromBase64(own ?? "")]);
      const inputs = { rgb: tensor("uint8", rgb, side, side, 3), hidden: tensor("bool", maskOf(hidden), CELLS) };
      return (await run(inputs, [output]))[output];
    }

    // An example has the features that its stored traces came from, so an experiment differs from them in nothing else.
    async function whole() {
      if (!stored) return encode("features", []);
      const features = new Float32Array((await download(stored.features)).buffer);
      return tensor("float32", features, 1, CELLS, features.length / CELLS);
    }

    return {
      name: "name" in source ? source.name : (example?.name ?? ""),
      features: (hidden = []) => (hidden.length ? encode("features", hidden) : recentFeatures(key, whole)),
      encodeAfresh: () => recentFeatures(`afresh ${key}`, () => encode("features", [])),
      attention: () => lastAttention(key, () => encode("attention", [])),
    };
  }

  // Some browsers compute wrong numbers in WebAssembly, and say nothing. So nothing is answered before the default
  // model has given an example what Python gave it, and no encoder is used before it has done the same.
  const { example: knownExample, text, alpha, log_prob } = site.known;
  const checkDecoder = loadedOnce(async () => {
    const model = await captioner(site.defaultModel);
    const trace = await model.follow(encoded({ example: knownExample }, model.info.encoder), text, [text]);
    requireNear(trace.alpha.flat(2), alpha.flat(2), DECODER_ERROR);
    requireNear(trace.log_prob, log_prob, DECODER_ERROR);
  });
  const checkEncoder = loadedOnce(async (/** @type {string} */ encoder) => {
    const photo = encoded({ example: knownExample }, encoder);
    const [ours, known] = await Promise.all([photo.encodeAfresh(), photo.features()]);
    requireNear(ours.data, known.data, ENCODER_ERROR);
  });

  /**
   * A model and a photo for it. Every download that they need starts at once, so that the progress has one total.
   * @type {(name: string, source: PhotoSource, hiding?: boolean) => Promise<[Captioner, EncodedPhoto]>}
   */
  async function open(name, source, hiding = false) {
    const { encoder } = described[name].info;
    const photo = encoded(source, encoder);
    const encoding = (hiding || !("example" in source)) && checkEncoder(encoder);
    return [(await Promise.all([captioner(name), checkDecoder(null), encoding]))[0], photo];
  }

  return { open };
}
