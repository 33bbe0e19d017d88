// Numbers and traces in words.

import { gridOf, mapsOf, peakOf, shapeOf } from "./maps.js";
import { halfRegion } from "./outline.js";
import { isHard, isNone } from "./traces.js";

/** @import { State } from "./state.js" */
/** @import { Grid, Lineup, PageData, Trace } from "./types.js" */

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

/** @type {(map: number[]) => string} */
export const describeHalf = (map) => `Half of its attention is in ${halfSize(map)} of the cells`;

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
  Object.hasOwn(labels, name) && ![`${name} attention`, name.replace("-", " ")].includes(labels[name])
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
    isHard(trace) && (decoding.seed === null ? "reads its most attended cell" : `samples with seed ${decoding.seed}`),
    sharpness !== 1 && `sharpness ${sharpness}`,
    trace.normalised && "its maps were rescaled to sum to 1",
    decoding?.sentence != null && "following a given sentence",
    steering && `from word ${steering.step + 1} it may not look at the hatched cells`,
    trace.hidden?.length && "it cannot see the covered cells",
    truncated && `cut short at ${decoding?.max_words ?? trace.words.length} words`,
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
