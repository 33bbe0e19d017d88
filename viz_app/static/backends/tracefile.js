// Opening a file of saved traces. The page does that itself, whatever its back end.

import { Refusal } from "../core/errors.js";
import { sum } from "../core/numbers.js";
import { CELLS, GRID } from "./browser/cells.js";
import { lineUp, PLAIN_VARIANT } from "./browser/lineup.js";
import { END_WORD, textOf } from "./browser/words.js";

/** @import { Backend } from "../core/contracts.js" */
/** @import { Scene, Trace, TraceRules } from "../core/types.js" */

const FORMAT = "sat-trace";
const JPEG_URL = "data:image/jpeg;base64,";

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
/** @type {Check} */
const flag = (value) => typeof value === "boolean";
/** @type {(check: Check) => Check} */
const optional = (check) => (value) => value === undefined || value === null || check(value);
/** @type {(checks: Record<string, Check>) => Check} */
const record = (checks) => (value) => Object.entries(checks).every(([key, check]) => value && check(value[key]));

/**
 * What each part of a trace must be. It may hold no more than this program could have written.
 * @type {(document: any, limits: TraceRules) => Record<string, Check>}
 */
function traceChecks({ words, alpha, model }, limits) {
  const [count, external] = [words?.length, model?.attention === "external"];
  const [rows, columns] = external ? [alpha?.[0]?.length, alpha?.[0]?.[0]?.length] : [GRID, GRID];
  const [name, long, cell] = [text(limits.maxName), text(limits.maxText), whole(0, CELLS - 1)];
  const cells = listOf(cell, 0, CELLS);
  /** @type {Check} */
  const notNegative = (value) => Number.isFinite(value) && value >= 0;
  /** @type {Check} */
  const map = (values) =>
    [rows, columns].every(whole(1, limits.maxGridSide)) &&
    listOf(listOf(notNegative, columns), rows)(values) &&
    Math.abs(sum(values.flat()) - 1) <= 1e-2;
  /** @type {Check} */
  const ranked = (pair) => Array.isArray(pair) && name(pair[0]) && Number.isFinite(pair[1]);
  /** @type {(check: Check) => Check} */
  const oursAlone = (check) => (external ? (value) => value === null : check);
  /** @type {Check} */
  const screen = (value) =>
    value.constructor === Object &&
    listOf(([key, entry]) => name(key) && long(entry), 0, limits.maxScreenKeys)(Object.entries(value));
  return {
    words: listOf(name, 1, external ? limits.maxTokens : limits.maxWords + 1),
    alpha: listOf(map, count),
    location: optional(listOf(whole(0, rows * columns - 1), count)),
    beta: oursAlone(listOf(Number.isFinite, count)),
    log_prob: oursAlone(listOf(Number.isFinite, count)),
    unknown: oursAlone(listOf(flag, count)),
    alternatives: oursAlone(listOf(listOf(ranked, 0, limits.maxAlternatives), count)),
    model: record({
      name,
      attention: (kind) => ["none", "soft", "hard", "external"].includes(kind),
      lam: notNegative,
      encoder: name,
      weights: name,
    }),
    variant: optional(
      record({ score: optional(name), family: optional(name), edited: optional(flag), started_from: optional(name) }),
    ),
    decoding: oursAlone(
      record({
        beam: optional(whole(1, limits.maxBeam)),
        max_words: optional(whole(1, limits.maxWords + 1)),
        length_penalty: optional(Number.isFinite),
        seed: optional(whole(0, 2 ** 32 - 1)),
        sharpness: optional((value) => notNegative(value) && value <= limits.maxSharpness),
        sentence: optional(long),
        steering: listOf(record({ step: whole(0, limits.maxWords), cells }), 0, limits.maxWords + 1),
      }),
    ),
    hidden: optional(cells),
    image: long,
    // Any other address would make the page call out.
    photo: optional(
      (url) => typeof url === "string" && url.length <= limits.maxPhotoUrl && (!url || url.startsWith(JPEG_URL)),
    ),
    photo_size: optional(listOf(whole(1, 2 ** 31), 2)),
    normalised: optional(flag),
    share: optional(listOf((value) => notNegative(value) && value <= 1, count)),
    note: optional(name),
    label: optional(name),
    credit: optional(long),
    screen: optional(screen),
  };
}

/** @type {(document: any, name: string, rules: TraceRules) => Trace & {photo?: string}} */
function checkedTrace(document, name, rules) {
  if (document?.format !== FORMAT) throw new Refusal(`${name} is not a ${FORMAT} file.`);
  const { version, words } = document;
  if (!whole(1, Infinity)(version)) throw new Refusal(`${name} is damaged: it has no valid format version.`);
  if (version > rules.version)
    throw new Refusal(
      `${name} is in a newer format (version ${version}; this release reads up to ${rules.version}). Upgrade to open it.`,
    );
  const checks = Object.entries(traceChecks(document, rules));
  const [wrong] = checks.find(([key, check]) => !check(document[key])) ?? [];
  if (wrong) throw new Refusal(`${name} is a damaged trace: its "${wrong}" is missing or not valid.`);
  const { image, decoding, variant } = document;
  return /** @type {any} */ ({
    format: FORMAT,
    version: rules.version,
    ...{ location: null, beta: null, log_prob: null, unknown: null, alternatives: null },
    ...Object.fromEntries(checks.filter(([key]) => document[key]).map(([key]) => [key, document[key]])),
    ...(variant && { variant: { ...PLAIN_VARIANT, ...variant } }),
    image,
    text: textOf(words),
    truncated: decoding !== null && words.at(-1) !== END_WORD,
    decoding: decoding && { ...rules.decoding, ...decoding },
  });
}

/**
 * One trace, or several with one on each line.
 * @type {(text: string, name: string, most: number) => any[]}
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
 * An experiment gives several traces of one model. Each gets a name, so that it can be chosen.
 * @type {(traces: Trace[], limits: TraceRules) => Trace[]}
 */
function namedApart(traces, limits) {
  const names = new Set();
  return traces.map((trace) => {
    const { model, label } = trace;
    const repeated = traces.some((other) => other !== trace && other.model.name === model.name);
    const stem = label && repeated ? [...`${model.name}: ${label}`].slice(0, limits.maxName - 5).join("") : model.name;
    let name = stem;
    for (let count = 2; names.has(name); count++) name = `${stem} (${count})`;
    names.add(name);
    return { ...trace, model: { ...model, name } };
  });
}

/** @type {(text: string, name: string, rules: TraceRules) => Scene} */
export function openTraceFile(text, name, rules) {
  const documents = documentsIn(text, name, rules.maxTraces);
  const traces = documents.map((document) => checkedTrace(document, name, rules));
  const { image, photo } = traces.find((trace) => trace.photo) ?? traces[0];
  const other = documents.find((each) => !each.copy && (each.photo ? each.photo !== photo : each.image !== image));
  if (other)
    throw new Refusal(
      `${name}: Only one photo can be shown at a time, and these traces are of two: ${image} and ${other.image}.`,
    );
  const own = namedApart(
    traces.map(({ photo: _, ...trace }) => trace),
    rules,
  );
  const shared = new Set(own.map(({ words }) => JSON.stringify(words))).size === 1 ? own : [];
  return { name: image, photo: photo ?? null, own, shared, lineup: lineUp(own) };
}

/** @type {(backend: Backend, rules?: TraceRules) => Backend} */
export const openingTraceFiles = (backend, rules) => ({
  ...backend,
  ask: async (question, /** @type {any} */ values, options) =>
    question === "open_trace" && rules
      ? openTraceFile(values.text, values.name, rules)
      : backend.ask(question, values, options),
});
