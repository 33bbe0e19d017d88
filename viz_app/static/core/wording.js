// Numbers and traces in words.

import PHRASES from "../phrases.json" with { type: "json" };
import { gridOf, mapsOf, peakOf, shapeOf, unevenness } from "./maps.js";
import { halfRegion } from "./outline.js";
import { isHard, isNone } from "./traces.js";

/**
 * Words that Python's figures print too.
 * @type {(key: keyof typeof PHRASES, values?: Record<string, unknown>) => string}
 */
export const phrase = (key, values = {}) => PHRASES[key].replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

/** @type {(share: number) => string} */
export function percent(share) {
  if (share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

/** @type {(value: number) => string} */
export const times = (value) => `${value.toFixed(value < 9.95 ? 1 : 0)}×`;

/** @type {(cell: number, grid: Grid) => string} */
export function cellName(cell, grid) {
  const { columns } = shapeOf(grid);
  return `row ${Math.floor(cell / columns) + 1}, column ${(cell % columns) + 1}`;
}

/**
 * The share of the cells that holds half of a map's attention.
 * @type {(map: number[]) => string}
 */
export const halfSize = (map) => `${Math.max(1, Math.round(100 * halfRegion(map).share))}%`;

export const NO_ATTENTION = "This model has no attention: every word reads the same average of the cells.";

/** @type {(trace: Trace, step: number) => string} */
export const describeMap = (trace, step) =>
  isNone(trace) ? NO_ATTENTION : `Half of its attention is in ${halfSize(mapsOf(trace)[step])} of the cells.`;

/**
 * The same in a few words, to go under a small picture.
 * @type {(trace: Trace, step: number) => string}
 */
export const extentOf = (trace, step) =>
  isNone(trace) ? phrase("none") : phrase("half", { share: halfSize(mapsOf(trace)[step]) });

/** @type {(trace: Trace, step: number) => string} */
export const unevenPercent = (trace, step) => `${Math.round(100 * unevenness(trace, step))}%`;

/** @type {(state: State, trace: Trace) => boolean} */
export const isGiven = ({ scene }, { text, decoding }) =>
  decoding?.sentence != null && !scene.own.some((own) => own.text === text && own.decoding?.sentence == null);

/**
 * The odds that a hard model gave the cell that it read.
 * @type {(trace: Trace, step: number) => string}
 */
export const glimpseOdds = (trace, step) =>
  percent(mapsOf(trace)[step][trace.location?.[step] ?? 0] / mapsOf(trace)[step].length);

/** @type {(top: number) => string} */
export const scaleEnd = (top) => `${Number(top.toFixed(1))}${Number.isInteger(top) ? "+" : ""}`;

/** @type {(lineup: Lineup, name: string) => string} */
export const modelTitle = ({ labels }, name) =>
  Object.hasOwn(labels, name) && ![`${name} attention`, name.replace("-", " "), "external maps"].includes(labels[name])
    ? `${name} (${labels[name]})`
    : name;

/**
 * The model, and anything that was done to it.
 * @type {(trace: Trace, lineup: Lineup) => string}
 */
export function describeTrace(trace, lineup) {
  const { model, decoding, truncated } = trace;
  const [steering, sharpness] = [decoding?.steering[0], decoding?.sharpness ?? 1];
  return [
    modelTitle(lineup, model.name),
    isHard(trace) && (decoding.seed === null ? phrase("likeliestCell") : phrase("seed", decoding)),
    sharpness !== 1 && phrase("sharpness", { sharpness }),
    trace.note,
    decoding?.sentence != null && phrase("following"),
    steering && phrase("steered", { word: steering.step + 1 }),
    trace.hidden?.length && phrase("hidden"),
    truncated && phrase("truncated", { words: decoding?.max_words ?? trace.words.length }),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @type {(trace: Trace, step: number) => string} */
export function describeStep(trace, step) {
  const map = mapsOf(trace)[step];
  if (isNone(trace)) return `${trace.model.name} reads all cells alike for “${trace.words[step]}”`;
  return `Attention of ${trace.model.name} for “${trace.words[step]}”: strongest at ${cellName(map.indexOf(peakOf(map)), gridOf(map))}`;
}

/** @type {(state: State, data: PageData) => string} */
export const creditOf = ({ example, scene }, data) =>
  scene.own[0].credit ||
  data.examples?.find(({ id }) => id === example)?.credit ||
  scene.name + (scene.photo ? "" : " (this trace holds no photo)");

/**
 * A file's name from its parts, in letters that every file system takes.
 * @type {(parts: (string | false | undefined)[], suffix: string) => string}
 */
export const fileName = (parts, suffix) =>
  `${parts
    .map((part) =>
      [...(part || "").replace(/[^\p{L}\p{N}.]+/gu, "-")]
        .slice(0, 30)
        .join("")
        .replace(/^[-.]+|[-.]+$/g, ""),
    )
    .filter(Boolean)
    .join("_")}.${suffix}`;
