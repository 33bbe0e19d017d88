// Steer's pictures, as the screen and the saved files share them.

import { sharedTop } from "../../../core/maps.js";
import { gridSide, ownTrace, shownStep } from "../../../core/traces.js";
import { modelTitle } from "../../../core/wording.js";
import { paintSteeredStep, paintStep } from "../../../draw/attention.js";
import { markRegion } from "../../../draw/marks.js";
import { firstSteered, resultStep, shownResults, titleOf, verdictOf } from "./results.js";

/** @import { Context, Saved, Slide } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Trace } from "../../../core/types.js" */

export const LEAK =
  "A cell that it may not look at still reaches it, through the other cells’ vectors and the initial state.";

/** @type {(state: State) => number} */
export const topOf = (state) => sharedTop(state.scene.own);

/** @type {(context: Context, state: State) => void} */
export function paintBefore(context, state) {
  paintStep(context, ownTrace(state), shownStep(state, ownTrace(state)), topOf(state), state);
  markRegion(context, state.draft ?? state.painted, gridSide(state));
}

/**
 * Painting needs a model, so a saved file opens with its results side by side.
 * @type {(state: State) => Saved}
 */
export function steerSaved(state) {
  const results = shownResults(state);
  const rows = [ownTrace(state), ...results.map(({ trace }) => trace)];
  const labels = ["Before", ...results.map(({ result }) => titleOf(result, state.only))];
  return { rows, labels, top: topOf(state), perWord: false, own: rows, shared: [], screen: { view: "models" } };
}

/** @type {(state: State) => Slide | null} */
export function steerSlide(state) {
  const [before, results, top] = [ownTrace(state), shownResults(state), topOf(state)];
  if (results.length === 0) return null;
  const word = before.words[shownStep(state, before)];
  /** @type {(trace: Trace, step: number) => string[]} */
  const told = (trace, step) => [`“${trace.text}”`, `The map is for “${trace.words[step]}”.`];
  const start = firstSteered(state) > 0 ? ` Steering starts at word ${firstSteered(state) + 1}.` : "";
  return {
    title: state.only ? "Keeping the model to the painted region" : "Keeping the model from the painted region",
    subject: `${before.model.name}-${word}`,
    top,
    panels: [
      {
        title: "Before",
        overPhoto: (context) => paintBefore(context, state),
        lines: [`Says “${word}”.`, ...told(before, shownStep(state, before))],
      },
      ...results.map(({ result, trace }) => {
        const step = resultStep(state, result, trace);
        return {
          title: titleOf(result, state.only),
          overPhoto: (/** @type {Context} */ context) => paintSteeredStep(context, trace, step, top, state),
          lines: [`${verdictOf(state, result, trace).text}.`, ...told(trace, step)],
        };
      }),
    ],
    note: `${LEAK} A control is a random region of the same size.${start} The model is ${modelTitle(state.scene.lineup, before.model.name)}.`,
  };
}
