// The usual kinds of `Setting`. One that has its initial value is left out, and text that makes no sense is ignored.

import { REGIONS, readCells, writeCells } from "./regions.js";
import { gridSide } from "./traces.js";

/**
 * @template {keyof State} K
 * @param {K} key
 * @param {(text: string, state: State) => State[K] | undefined} parse
 * @param {(value: State[K], state: State) => string} [print]
 * @param {Accepts} [accepts]
 * @returns {Setting}
 */
export function customSetting(key, parse, print = String, accepts = { pattern: ".+" }) {
  return {
    accepts,
    write: (state) => (String(state[key]) === String(state.initial[key]) ? undefined : print(state[key], state)),
    read: (text, state) => ({ [key]: (text === undefined ? undefined : parse(text, state)) ?? state.initial[key] }),
  };
}

/** @type {<K extends keyof State>(key: K, values: readonly State[K][]) => Setting} */
export const choiceSetting = (key, values) =>
  customSetting(key, (text) => values.find((value) => String(value) === text), String, { choices: values.map(String) });

/** @type {(key: keyof State) => Setting} */
export const flagSetting = (key) => choiceSetting(key, [true, false]);

/** @type {(key: keyof State) => Setting} */
export const textSetting = (key) => customSetting(key, (text) => text);

/** @type {(text: string | undefined, least: number, most: number) => number | undefined} */
export const wholeNumber = (text, least, most) =>
  /^\d+$/.test(text ?? "") && Number(text) >= least && Number(text) <= most ? Number(text) : undefined;

/** @type {(key: keyof State, least: number, most: number) => Setting} */
export const wholeSetting = (key, least, most) =>
  customSetting(key, (text) => wholeNumber(text, least, most), String, { least, most });

/**
 * A list of cells, as a half of the photo ("Left") or as runs ("0-6.14-20.33").
 * @type {(key: keyof State) => Setting}
 */
export const cellsSetting = (key) =>
  customSetting(
    key,
    (text, state) => readCells(text, gridSide(state)),
    (cells, state) => writeCells(/** @type {number[]} */ (cells), gridSide(state)),
    {
      choices: Object.keys(REGIONS),
      pattern: "\\d+(-\\d+)?(\\.\\d+(-\\d+)?)*",
      means: "runs of cells, such as 0-6.14-20",
    },
  );
