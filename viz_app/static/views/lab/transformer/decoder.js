// The decoder's half: what the chosen word read, and how much each word read of the chosen cell.

import { mapsOf, sharedTop } from "../../../core/maps.js";
import { isHard, isNone, ownTrace, shownStep } from "../../../core/traces.js";
import { percent } from "../../../core/wording.js";
import { paintStep } from "../../../draw/attention.js";
import { bound, control, el } from "../../../widgets/dom.js";
import { MEDIUM, photoPanel } from "../../../widgets/panels.js";
import { caption } from "../../../widgets/player.js";
import { bar, halfReadout, legend } from "../../../widgets/readouts.js";
import { explained } from "../../../widgets/terms.js";
import { choosesCell } from "../cells.js";
import { markReader, readerOf } from "./reader.js";
import { OWN_TERMS, roles } from "./terms.js";

/** @import { App, Context, Scope } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Trace } from "../../../core/types.js" */

export const UNATTENDING = "This model’s decoder has no attention: every word reads the average of the cells.";
export const SHARES = "Each word’s α on the marked cell";

/** @type {(state: State) => number} */
export const crossTop = (state) => sharedTop(state.scene.own);

/** @type {(context: Context, state: State) => void} */
export function paintWord(context, state) {
  paintStep(context, ownTrace(state), shownStep(state, ownTrace(state)), crossTop(state), state);
  markReader(context, state, "key");
}

/** @type {(trace: Trace) => boolean} */
export const scoresByDot = (trace) => trace.variant?.score === "dot";

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function crossCard(app, scope) {
  const canvas = photoPanel(
    app,
    scope,
    { name: "main", size: MEDIUM, label: "The cells that the chosen word read. Arrow keys choose another cell." },
    (state) => [ownTrace(state), shownStep(state, ownTrace(state)), readerOf(state)],
    (context) => paintWord(context, app.state),
  );
  return el(
    "section.card",
    el(
      "h2",
      el("span", "Decoder: ", explained(OWN_TERMS.cross, "cross-attention")),
      el("span.note", "Choose any word."),
    ),
    el(
      "div.pair",
      el("div.pictured", choosesCell(app, canvas), legend(scope, crossTop), halfReadout(scope, ownTrace)),
      el("div.beside", wordShares(app, scope)),
    ),
    bound(
      scope,
      control("equations", el("div.roles")),
      (state) => [ownTrace(state)],
      (trace) =>
        isNone(trace)
          ? el("p", UNATTENDING)
          : roles(
              scoresByDot(trace) ? OWN_TERMS.dot : OWN_TERMS.additive,
              [
                `α = "softmax"_i (${scoresByDot(trace) ? "{q·k_i}÷{√d}" : 'v^⊤ "tanh"(q + k_i)'})`,
                isHard(trace) ? "ẑ = β a_s" : "ẑ = β Σ_i α_i a_i",
              ],
              {
                query: "from the LSTM",
                key: "from every cell",
                value: "each cell’s vector",
              },
            ),
    ),
  );
}

/**
 * One column of the matrix of words by cells. The map beside it is one row.
 * @type {(state: State) => {word: string, alpha: number, length: number}[]}
 */
export function sharesOf(state) {
  const [trace, cell] = [ownTrace(state), readerOf(state)];
  const column = mapsOf(trace).map((map) => map[cell]);
  const longest = Math.max(crossTop(state), ...column);
  return trace.words.map((word, step) => ({
    word,
    alpha: column[step] / mapsOf(trace)[step].length,
    length: column[step] / longest,
  }));
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
function wordShares(app, scope) {
  const bars = bound(
    scope,
    el("div.share-bars"),
    (state) => [ownTrace(state), readerOf(state)],
    () => sharesOf(app.state).map(({ alpha, length }) => el("div", el("span.number", percent(alpha)), bar(length))),
  );
  return el("div.shares", el("p.note", SHARES), caption(app, scope, ownTrace), bars);
}
