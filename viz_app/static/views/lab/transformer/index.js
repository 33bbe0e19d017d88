// The decoder's cross-attention beside the encoder's self-attention: two uses of one idea.

import { TERMS } from "../../../core/glossary.js";
import { mapsOf, sharedTop } from "../../../core/maps.js";
import { wholeSetting } from "../../../core/settings.js";
import { gridSide, isHard, isNone, ownTrace, shownStep } from "../../../core/traces.js";
import { cellName, describeMap, modelTitle, percent } from "../../../core/wording.js";
import { paintStep } from "../../../draw/attention.js";
import { displayControls, modelControls } from "../../../widgets/controls.js";
import { card, control, el } from "../../../widgets/dom.js";
import { credit, MEDIUM, photoPanel } from "../../../widgets/panels.js";
import { caption } from "../../../widgets/player.js";
import { halfReadout, legend } from "../../../widgets/readouts.js";
import { explained } from "../../../widgets/terms.js";
import { CELL_SETTING, choosesCell, releaseCell } from "../cells.js";
import { describeReach, paintReading, selfCard, shownReading } from "./encoder.js";
import { markReader, OWN_TERMS, readerOf, roles } from "./shared.js";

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
  build(app) {
    app.keepAnswered("self_attention", "Reading the encoder", (state) => ({
      cell: readerOf(state),
      model: state.model,
    }));
    return [
      el("div.bridge", selfCard(app), crossCard(app)),
      el("div.row.spread", modelControls(app), el("div.small", releaseCell(app)), displayControls(app), credit(app)),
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
        overPhoto: paintReading,
        lines: [
          `The cell at ${cellName(cell, gridSide(state))}, in layer ${reading.layer}, ${head}. Its scale ends at ${reading.top} × uniform.`,
          describeReach(reading, cell).join(""),
          "Score: QKᵀ/√d",
        ],
      },
      {
        title: `What “${trace.words[step]}” read`,
        overPhoto: paintWord,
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

/** @type {Painter} */
function paintWord(context, state) {
  paintStep(context, ownTrace(state), shownStep(state, ownTrace(state)), crossTop(state), state);
  markReader(context, state, "key");
}

/** @type {(trace: Trace) => boolean} */
const scoresByDot = (trace) => trace.variant?.score === "dot";

/** @type {(app: App) => HTMLElement} */
function crossCard(app) {
  const label = "The cells that the chosen word read. Arrow keys choose another cell.";
  const canvas = photoPanel("main", MEDIUM, label, paintWord);
  const equations = el("div.roles", (state) => {
    const trace = ownTrace(state);
    if (isNone(trace)) return null;
    const score = `α = "softmax"_i (${scoresByDot(trace) ? "{q·k_i}÷{√d}" : 'v^⊤ "tanh"(q + k_i)'})`;
    const context = isHard(trace) ? "ẑ = β a_s" : "ẑ = β Σ_i α_i a_i";
    const origins = { query: "from the LSTM", key: "from every cell", value: "each cell’s vector" };
    return roles(scoresByDot(trace) ? OWN_TERMS.dot : OWN_TERMS.additive, [score, context], origins);
  });
  return card(
    [el("span", "Decoder: ", explained(OWN_TERMS.cross, "cross-attention")), el("span.note", "Choose any word.")],
    el("div.pair", choosesCell(app, canvas), el("div.result", halfReadout(ownTrace), el("p.note", SHARES))),
    legend(crossTop),
    caption(app, ownTrace, { decorate: showShare }),
    control("equations", equations),
  );
}

/**
 * One column of the matrix of words by cells. The map beside it is one row.
 * @type {(state: State) => number[]}
 */
const sharesOf = (state) => mapsOf(ownTrace(state)).map((map) => map[readerOf(state)] / map.length);

/** @type {import("../../../widgets/player.js").Decorate} */
function showShare(word, _trace, step, state) {
  const shares = sharesOf(state);
  const longest = Math.max(crossTop(state) / gridSide(state) ** 2, ...shares);
  word.dataset.under = percent(shares[step]);
  word.style.setProperty("--share", String(shares[step] / longest));
}
