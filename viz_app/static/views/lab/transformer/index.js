// The decoder's cross-attention beside the encoder's self-attention: two uses of one idea.

import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { wholeSetting } from "../../../core/settings.js";
import { gridSide, isHard, isNone, ownTrace, shownStep } from "../../../core/traces.js";
import { cellName, describeMap, modelTitle, percent } from "../../../core/wording.js";
import { paintStep } from "../../../draw/attention.js";
import { displayControls, modelControls } from "../../../widgets/controls.js";
import { bound, card, control, el } from "../../../widgets/dom.js";
import { credit, MEDIUM, photoPanel } from "../../../widgets/panels.js";
import { caption } from "../../../widgets/player.js";
import { halfReadout, legend } from "../../../widgets/readouts.js";
import { explained } from "../../../widgets/terms.js";
import { CELL_SETTING, choosesCell, releaseCell } from "../cells.js";
import { describeReach, paintReading, selfCard, shownReading } from "./encoder.js";
import { markReader, OWN_TERMS, readerOf, roles } from "./shared.js";

/** @import { App, Context, Scope, View } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Trace } from "../../../core/types.js" */

const SHARES = "Under each word is its α on the marked cell.";

/** @type {View} */
export const transformerView = {
  name: "transformer",
  label: "Transformer",
  still: true,
  needs: ["self_attention"],
  traceAt: ownTrace,
  settings: {
    cell: CELL_SETTING,
    layer: wholeSetting("layer", 1, 99),
    head: wholeSetting("head", 1, 99),
  },
  terms: [...Object.values(OWN_TERMS), TERMS.alpha, TERMS.beta, TERMS.uniform, TERMS.half],
  saved: (state) => ({ rows: [ownTrace(state)], labels: ["Cross-attention"], top: crossTop(state), perWord: false }),
  drawQuestion: (context, state) => markReader(context, state, "query"),
  slide,
  build(app, scope) {
    app.keepAnswered(scope, "self_attention", "Reading the encoder", (state) => ({
      cell: readerOf(state),
      model: state.model,
    }));
    return [
      el("div.bridge", selfCard(app, scope), crossCard(app, scope)),
      el(
        "div.row.spread",
        modelControls(app, scope),
        el("div.small", releaseCell(app, scope)),
        displayControls(app, scope),
        credit(app, scope),
      ),
    ];
  },
};

/** @type {View["slide"]} */
function slide(state) {
  const reading = shownReading(state);
  if (!reading) return null;
  const [trace, cell] = [ownTrace(state), readerOf(state)];
  const step = shownStep(state, trace);
  const head = reading.head ? `head ${reading.head}` : "all heads";
  return {
    title: "Self-attention in the encoder, cross-attention in the decoder",
    subject: `layer-${reading.layer}-${head}-${trace.words[step]}`,
    caption: { trace, step, under: sharesOf(state).map(percent) },
    panels: [
      {
        title: "What one cell read",
        overPhoto: (context) => paintReading(context, state),
        lines: [
          `The cell at ${cellName(cell, gridSide(state))}, in layer ${reading.layer}, ${head}. Its scale ends at ${reading.top} × uniform.`,
          describeReach(reading, cell).join(""),
          "Score: QKᵀ/√d",
        ],
      },
      {
        title: `What “${trace.words[step]}” read`,
        overPhoto: (context) => paintWord(context, state),
        lines: [
          describeMap(trace, step),
          isNone(trace) ? "" : `Score: ${scoresByDot(trace) ? "q·k/√d" : "vᵀ tanh(q + k)"}`,
        ],
      },
    ],
    top: crossTop(state),
    note: `${SHARES} The model is ${modelTitle(state.scene.lineup, trace.model.name)}.`,
  };
}

/** @type {(state: State) => number} */
const crossTop = (state) => sharedTop(state.scene.own);

/** @type {(context: Context, state: State) => void} */
function paintWord(context, state) {
  paintStep(context, ownTrace(state), shownStep(state, ownTrace(state)), crossTop(state), state);
  markReader(context, state, "key");
}

/** @type {(trace: Trace) => boolean} */
const scoresByDot = (trace) => trace.variant?.score === "dot";

/** @type {(app: App, scope: Scope) => HTMLElement} */
function crossCard(app, scope) {
  const canvas = photoPanel(
    app,
    scope,
    { name: "main", size: MEDIUM, label: "The cells that the chosen word read. Arrow keys choose another cell." },
    (state) => [ownTrace(state), shownStep(state, ownTrace(state)), readerOf(state)],
    (context) => paintWord(context, app.state),
  );
  return card(
    [el("span", "Decoder: ", explained(OWN_TERMS.cross, "cross-attention")), el("span.note", "Choose any word.")],
    el("div.pair", choosesCell(app, canvas), el("div.result", halfReadout(scope, ownTrace), el("p.note", SHARES))),
    legend(scope, crossTop),
    wordShares(app, scope),
    bound(
      scope,
      control("equations", el("div.roles")),
      (state) => [ownTrace(state)],
      (trace) =>
        !isNone(trace) &&
        roles(
          scoresByDot(trace) ? OWN_TERMS.dot : OWN_TERMS.additive,
          [
            `α = "softmax"_i (${scoresByDot(trace) ? "{q·k_i}÷{√d}" : 'v^⊤ "tanh"(q + k_i)'})`,
            isHard(trace) ? "ẑ = β a_s" : "ẑ = β Σ_i α_i a_i",
          ],
          { query: "from the LSTM", key: "from every cell", value: "each cell’s vector" },
        ),
    ),
  );
}

/**
 * One column of the matrix of words by cells. The map beside it is one row.
 * @type {(state: State) => number[]}
 */
const sharesOf = (state) => ownTrace(state).alpha.map((map) => map.flat()[readerOf(state)]);

/** @type {(app: App, scope: Scope) => HTMLElement} */
function wordShares(app, scope) {
  const line = caption(app, scope, ownTrace);
  scope.watch(
    (state) => [ownTrace(state), readerOf(state)],
    () => {
      const shares = sharesOf(app.state);
      const longest = Math.max(crossTop(app.state) / gridSide(app.state) ** 2, ...shares);
      for (const [step, word] of [...line.querySelectorAll("button")].entries()) {
        word.dataset.under = percent(shares[step]);
        word.style.setProperty("--share", String(shares[step] / longest));
      }
    },
  );
  return line;
}
