// Opening saved traces, with the checks of sat_model/trace.py, and lining models up as sat_model/comparisons.py does.

import { blobOf } from "../../core/bytes.js";
import { Refusal } from "../../core/errors.js";
import { sum } from "../../core/numbers.js";
import { CELLS, GRID } from "./cells.js";
import { DISPLAY_SIDE, JPEG_URL, readPhoto } from "./photos.js";
import { END_WORD, textOf } from "./words.js";

/** @import { Lineup, Scene, Trace } from "../../core/types.js" */
/** @import { Limits, Site } from "./types.js" */

const [FORMAT, VERSION] = ["sat-trace", 1];

/** @type {(traces: Trace[]) => Lineup} */
export function lineUp(traces) {
  const models = traces.map(({ model, variant }) => ({ score: "additive", family: "", ...model, ...variant }));
  /** @type {(some: typeof models) => string[]} */
  const byLambda = (some) => some.toSorted((a, b) => a.lam - b.lam).map(({ name }) => name);
  const soft = models.filter(({ attention }) => attention !== "hard");
  const families = soft.map(({ family, encoder, score }) =>
    soft
      .filter((other) => other.family === family && other.encoder === encoder && other.score === score)
      .filter(({ lam }, place, all) => all.findIndex((other) => other.lam === lam) === place),
  );
  const labels = models.map(({ name, attention, lam, score, encoder }) => {
    const parts = [
      attention === "hard" ? "hard attention" : `λ = ${Number(lam.toPrecision(6))}`,
      score !== "additive" && `${score === "dot" ? "dot-product" : score} scores`,
      encoder !== models[0].encoder && encoder,
    ];
    return [name, parts.filter(Boolean).join(", ")];
  });
  return {
    soft: byLambda(soft),
    hard: models.filter(({ attention }) => attention === "hard").map(({ name }) => name),
    lambdas: byLambda(families.find((family) => family.length > 1) ?? []),
    labels: Object.fromEntries(labels),
  };
}

/** @typedef {(value: any) => boolean} Check */

/** @type {(check: Check, least: number, most?: number) => Check} */
const listOf =
  (check, least, most = least) =>
  (value) =>
    Array.isArray(value) && value.length >= least && value.length <= most && value.every(check);
/** @type {(least: number, most: number) => Check} */
const whole = (least, most) => (value) => Number.isInteger(value) && value >= least && value <= most;
/** @type {(most: number) => Check} */
const text = (most) => (value) => typeof value === "string" && [...value].length <= most;
/** @type {(check: Check) => Check} */
const optional = (check) => (value) => value === undefined || value === null || check(value);
/** @type {(checks: Record<string, Check>) => Check} */
const record = (checks) => (value) => Object.entries(checks).every(([key, check]) => value && check(value[key]));

/**
 * What each part of a trace of `count` words must be. It may hold no more than a model could have written.
 * @type {(count: number, limits: Limits) => Record<string, Check>}
 */
function traceChecks(count, limits) {
  const [name, cell] = [text(limits.maxName), whole(0, CELLS - 1)];
  const cells = listOf(cell, 0, CELLS);
  /** @type {Check} */
  const notNegative = (value) => Number.isFinite(value) && value >= 0;
  /** @type {Check} */
  const map = (rows) => listOf(listOf(notNegative, GRID), GRID)(rows) && Math.abs(sum(rows.flat()) - 1) <= 1e-2;
  /** @type {Check} */
  const ranked = (pair) => Array.isArray(pair) && name(pair[0]) && Number.isFinite(pair[1]);
  return {
    words: listOf(name, 1, limits.maxWords + 1),
    alpha: listOf(map, count),
    location: optional(listOf(cell, count)),
    beta: listOf(Number.isFinite, count),
    log_prob: listOf(Number.isFinite, count),
    unknown: listOf((flag) => typeof flag === "boolean", count),
    alternatives: listOf(listOf(ranked, 0, limits.maxAlternatives), count),
    model: record({
      name,
      attention: (kind) => kind === "soft" || kind === "hard",
      lam: notNegative,
      encoder: name,
      weights: name,
    }),
    variant: optional(record({ score: optional(name), family: optional(name) })),
    decoding: record({
      beam: optional(whole(1, limits.maxBeam)),
      max_words: optional(whole(1, limits.maxWords + 1)),
      length_penalty: optional(Number.isFinite),
      seed: optional(whole(0, 2 ** 32 - 1)),
      sentence: optional(text(limits.maxText)),
      steering: listOf(record({ step: whole(0, limits.maxWords), cells }), 0, limits.maxWords + 1),
    }),
    hidden: optional(cells),
    image: text(limits.maxText),
    // Any other address would make the page call out.
    photo: optional((url) => typeof url === "string" && (!url || url.startsWith(JPEG_URL))),
  };
}

/** @type {(document: any, name: string, site: Site) => Trace & {photo?: string}} */
function checkedTrace(document, name, site) {
  if (document?.format !== FORMAT) throw new Refusal(`${name} is not a ${FORMAT} file.`);
  const { version, words } = document;
  if (!whole(1, Infinity)(version)) throw new Refusal(`${name} is damaged: it has no valid format version.`);
  if (version > VERSION)
    throw new Refusal(
      `${name} is in a newer format (version ${version}; this release reads up to ${VERSION}). Upgrade to open it.`,
    );
  const checks = Object.entries(traceChecks(words?.length, site.limits));
  const [wrong] = checks.find(([key, check]) => !check(document[key])) ?? [];
  if (wrong) throw new Refusal(`${name} is a damaged trace: its "${wrong}" is missing or not valid.`);
  return {
    format: FORMAT,
    version,
    ...Object.fromEntries(checks.filter(([key]) => document[key]).map(([key]) => [key, document[key]])),
    .../** @type {any} */ ({ location: document.location ?? null, image: document.image }),
    text: textOf(words),
    truncated: words.at(-1) !== END_WORD,
    decoding: { ...site.decoding, ...document.decoding },
  };
}

/**
 * One trace, or several with one on each line.
 * @type {(text: string, name: string, most: number) => unknown[]}
 */
function documentsIn(text, name, most) {
  try {
    return [JSON.parse(text)];
  } catch {
    const lines = text.split("\n").filter((line) => line.trim());
    if (lines.length > most)
      throw new Refusal(`${name} has ${lines.length} traces or lines. At most ${most} can be shown together.`);
    try {
      return (lines.length ? lines : [text]).map((line) => JSON.parse(line));
    } catch (error) {
      throw new Refusal(`${name} is not valid JSON: ${/** @type {Error} */ (error).message}.`);
    }
  }
}

/**
 * Those that the app wrote itself pass unchanged.
 * @type {(url: string, limits: Limits) => Promise<string>}
 */
async function screenSized(url, limits) {
  const name = "The trace's photo";
  try {
    const bitmap = await createImageBitmap(blobOf(url));
    if (Math.max(bitmap.width, bitmap.height) <= DISPLAY_SIDE) return url;
  } catch {
    throw new Refusal(`${name} is damaged. Try another copy.`);
  }
  return (await readPhoto(blobOf(url), name, [], limits.maxBytes)).photo ?? url;
}

/** @type {(text: string, name: string, site: Site) => Promise<Scene>} */
export async function openTraceFile(text, name, site) {
  const traces = documentsIn(text, name, site.limits.maxTraces).map((each) => checkedTrace(each, name, site));
  // An experiment saves several traces of one model. The later ones are numbered, so that each can be chosen.
  const own = traces.map(({ photo: _, ...trace }, place) => {
    const repeats = traces.slice(0, place).filter(({ model }) => model.name === trace.model.name).length;
    return repeats ? { ...trace, model: { ...trace.model, name: `${trace.model.name} (${repeats + 1})` } } : trace;
  });
  /** @type {(part: (trace: Trace) => unknown) => number} */
  const kinds = (part) => new Set(own.map((trace) => JSON.stringify(part(trace)))).size;
  if (kinds(({ image }) => image) > 1 || kinds(({ model }) => model.name) < own.length)
    throw new Refusal("Only one photo, with one trace per model, can be shown at a time.");
  const { image, photo } = traces[0];
  return {
    name: image,
    photo: photo ? await screenSized(photo, site.limits) : null,
    own,
    shared: kinds(({ words }) => words) === 1 ? own : [],
    lineup: lineUp(own),
  };
}
