// Opening a file of saved traces. The page does that itself, whatever its back end.

import { Refusal } from "../core/errors.js";
import { sum } from "../core/numbers.js";
import { GRID } from "./browser/cells.js";
import { lineUp, PLAIN_VARIANT } from "./browser/lineup.js";
import { END_WORD, textOf } from "./browser/words.js";

const FORMAT = "sat-trace";
const KINDS = ["none", "soft", "hard", "external"];

/** @typedef {(value: any) => boolean} Check */

/** @type {(check: Check, length?: number) => Check} */
const listOf = (check, length) => (value) =>
  Array.isArray(value) && value.length === (length ?? value.length) && value.every(check);
/** @type {(type: string) => Check} */
const is = (type) => (value) => typeof value === type;
/** @type {(check: Check) => Check} */
const optional = (check) => (value) => value === undefined || value === null || check(value);
/** @type {(checks: Record<string, Check>) => Check} */
const record = (checks) => (value) => Object.entries(checks).every(([key, check]) => value && check(value[key]));

/**
 * What the viewer needs each part of a trace to be. Limits on its size are Python's, where it would cost a server.
 * @type {(document: any) => Record<string, Check>}
 */
function traceChecks({ words, alpha, model }) {
  const [count, external] = [words?.length, model?.attention === "external"];
  const [rows, columns] = external ? [alpha?.[0]?.length, alpha?.[0]?.[0]?.length] : [GRID, GRID];
  const [text, number] = [is("string"), Number.isFinite];
  /** @type {Check} */
  const cell = (value) => Number.isInteger(value) && value >= 0 && value < rows * columns;
  /** @type {Check} */
  const weight = (value) => number(value) && value >= 0;
  /** @type {Check} */
  const map = (values) => listOf(listOf(weight, columns), rows)(values) && Math.abs(sum(values.flat()) - 1) <= 1e-2;
  /** @type {(check: Check) => Check} */
  const oursAlone = (check) => (external ? (value) => value === null : check);
  return {
    words: (value) => listOf(text)(value) && count > 0,
    alpha: listOf(map, count),
    location: optional(listOf(cell, count)),
    beta: oursAlone(listOf(number, count)),
    log_prob: oursAlone(listOf(number, count)),
    unknown: oursAlone(listOf(is("boolean"), count)),
    alternatives: oursAlone(listOf(listOf(record({ 0: text, 1: number })), count)),
    model: record({ name: text, attention: (kind) => KINDS.includes(kind), lam: weight, encoder: text, weights: text }),
    decoding: oursAlone(
      record({ sentence: optional(text), steering: listOf(record({ step: number, cells: listOf(cell) })) }),
    ),
    variant: optional(record({ score: optional(text), started_from: optional(text) })),
    hidden: optional(listOf(cell)),
    image: text,
    // Any other address would make the page call out.
    photo: optional((url) => text(url) && (!url || url.startsWith("data:image/jpeg;base64,"))),
    share: optional(listOf(weight, count)),
    note: optional(text),
    label: optional(text),
    credit: optional(text),
    screen: optional((screen) => Object.values(screen).every(text)),
  };
}

/** @type {(document: any, name: string, rules: TraceRules) => Trace & {photo?: string}} */
function checkedTrace(document, name, rules) {
  if (document?.format !== FORMAT) throw new Refusal(`${name} is not a ${FORMAT} file.`);
  const { version, words, decoding, variant } = document;
  if (!Number.isInteger(version) || version < 1)
    throw new Refusal(`${name} is damaged: it has no valid format version.`);
  if (version > rules.version)
    throw new Refusal(
      `${name} is in a newer format (version ${version}; this release reads up to ${rules.version}). Upgrade to open it.`,
    );
  const [wrong] = Object.entries(traceChecks(document)).find(([key, check]) => !check(document[key])) ?? [];
  if (wrong) throw new Refusal(`${name} is a damaged trace: its "${wrong}" is missing or not valid.`);
  return {
    ...document,
    version: rules.version,
    text: textOf(words),
    truncated: decoding !== null && words.at(-1) !== END_WORD,
    decoding: decoding && { ...rules.decoding, ...decoding },
    variant: variant && { ...PLAIN_VARIANT, ...variant },
  };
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
 * @type {(traces: Trace[]) => Trace[]}
 */
function namedApart(traces) {
  const names = new Set();
  return traces.map((trace) => {
    const { model, label } = trace;
    const repeated = traces.some((other) => other !== trace && other.model.name === model.name);
    const stem = label && repeated ? `${model.name}: ${label}` : model.name;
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
  const own = namedApart(traces.map(({ photo: _, ...trace }) => trace));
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
