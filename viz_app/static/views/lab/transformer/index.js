// The encoder's self-attention beside the decoder's cross-attention: two uses of one idea.

import { TERMS } from "../../../core/glossary.js";
import { mapsOf } from "../../../core/maps.js";
import { wholeSetting } from "../../../core/settings.js";
import { gridSide, isNone, ownTrace, shownStep } from "../../../core/traces.js";
import { cellName, describeHalf, modelTitle, percent } from "../../../core/wording.js";
import { ACCENT, writeLine } from "../../../draw/sheet.js";
import { displayControls, modelControls } from "../../../widgets/controls.js";
import { el } from "../../../widgets/dom.js";
import { credit } from "../../../widgets/panels.js";
import { CELL_SETTING, releaseCell } from "../cells.js";
import { openingOnSubject } from "../subject.js";
import { crossCard, crossTop, paintWord, SHARES, scoresByDot, sharesOf, UNATTENDING } from "./decoder.js";
import { paintReading, selfCard, shownReading } from "./encoder.js";
import { markReader, readerOf } from "./reader.js";
import { farShare } from "./reading.js";
import { TRANSFORMER_STATE } from "./state.js";
import { OWN_TERMS } from "./terms.js";

/** @import { Context, View } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */

/** @type {View} */
export const transformerView = {
  name: "transformer",
  label: "Transformer",
  state: TRANSFORMER_STATE,
  still: true,
  needs: ["self_attention"],
  traceAt: ownTrace,
  entering: openingOnSubject,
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
    app.keepAnswered(
      scope,
      "self_attention",
      "Reading the encoder",
      (state) => [readerOf(state), state.model],
      (cell, model) => ({ cell, model }),
    );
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
    caption: { trace, step },
    panels: [
      {
        title: "What one cell read",
        overPhoto: (context) => paintReading(context, state),
        lines: [
          `The cell at ${cellName(cell, gridSide(state))}, in layer ${reading.layer}, ${head}. Its scale ends at ${reading.top} × uniform.`,
          `${percent(farShare(reading.map, cell))} came from beyond its neighbours.`,
          "Score: QKᵀ/√d",
        ],
      },
      {
        title: `What “${trace.words[step]}” read`,
        overPhoto: (context) => paintWord(context, state),
        lines: isNone(trace)
          ? [UNATTENDING]
          : [`${describeHalf(mapsOf(trace)[step])}.`, `Score: ${scoresByDot(trace) ? "q·k/√d" : "vᵀ tanh(q + k)"}`],
      },
      { title: SHARES, draw: (context, width, height) => drawShares(context, width, height, state) },
    ],
    top: crossTop(state),
    note: `The model is ${modelTitle(state.scene.lineup, trace.model.name)}.`,
  };
}

/** @type {(context: Context, width: number, height: number, state: State) => void} */
function drawShares(context, width, height, state) {
  const shares = sharesOf(state);
  const line = Math.min(46, height / shares.length);
  const lettering = { size: Math.min(28, 0.8 * line), align: /** @type {const} */ ("right") };
  for (const [row, { word, alpha, length }] of shares.entries()) {
    const y = (row + 0.5) * line;
    writeLine(context, word, 0.32 * width, y, lettering, 0.32 * width);
    writeLine(context, percent(alpha), 0.52 * width, y, lettering);
    context.fillStyle = ACCENT;
    context.fillRect(0.54 * width, y - line / 4, 0.46 * width * length, line / 2);
  }
}
