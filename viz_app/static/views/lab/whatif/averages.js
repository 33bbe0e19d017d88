// Three ways to average the cells' predictions, and how far soft attention is from the exact one.

import { isNone } from "../../../core/traces.js";
import { percent } from "../../../core/wording.js";

/** @import { Term } from "../../../core/contracts.js" */
/** @import { Trace } from "../../../core/types.js" */
/** @import { WhatIf } from "./state.js" */

export const COMPARED_WORDS = 3;
const ONLY_AVERAGES = " This model has no attention: its α is even, and it never learned to read one cell.";
export const QUESTION = "Does soft attention approximate hard?";

/** @type {(Term & {key: "mixture" | "nwgm" | "soft", label: string})[]} */
export const AVERAGES = [
  {
    key: "mixture",
    label: "Hard",
    name: "Hard: the exact mixture",
    meaning:
      "Read each cell in turn, and average the predictions with the weights α. It is what this same model gives on average if it reads one cell, drawn at the odds α.",
  },
  {
    key: "nwgm",
    label: "Geometric",
    name: "The geometric mean",
    meaning:
      "The same predictions, multiplied together with the powers α and scaled to add up to 1. The paper argues that this is near the exact mixture, and that soft attention is near this.",
  },
  {
    key: "soft",
    label: "Soft",
    name: "Soft: one blended reading",
    meaning: "Average the cells’ vectors first, and predict once from the blend. It takes one pass in place of 196.",
  },
];

/**
 * The answer to `QUESTION` at one word.
 * @type {(answer: WhatIf, trace: Trace) => {verdict: string, reason: string}}
 */
export function judge({ distances, words, mixture, soft }, trace) {
  const distance = distances["mixture-soft"];
  const [hardWord, softWord] = [mixture, soft].map((odds) => words[odds.indexOf(Math.max(...odds))]);
  const choice =
    hardWord === softWord ? `Both prefer “${softWord}”` : `Soft prefers “${softWord}” and hard “${hardWord}”`;
  return {
    verdict:
      distance < 0.1 && hardWord === softWord ? "Here, closely." : distance < 0.3 ? "Here, roughly." : "Not here.",
    reason: `${choice}, and ${percent(distance)} of the probability would have to move to make them equal.${isNone(trace) ? ONLY_AVERAGES : ""}`,
  };
}
