// One decoding step, each equation beside its numbers.

import { peakOf, sharedTop, sideOf } from "../../core/maps.js";
import { sum } from "../../core/numbers.js";
import { ownTrace, pinnedStep } from "../../core/traces.js";
import { cellName, describeStep } from "../../core/wording.js";
import { paintStep } from "../../draw/attention.js";
import { contextOf, paintPhoto, paintValues } from "../../draw/canvas.js";
import { DIVERGING_PALETTE, HEAT_PALETTE } from "../../draw/palettes.js";
import { modelControls } from "../../widgets/controls.js";
import { bound, el, formula } from "../../widgets/dom.js";
import { SMALL } from "../../widgets/panels.js";
import { caption } from "../../widgets/player.js";
import { bar, wordBars } from "../../widgets/readouts.js";
import { figure } from "../../widgets/terms.js";

/** @import { Content, Context, View } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { Trace } from "../../core/types.js" */
/** @import { OpenedStep } from "./state.js" */

/** @type {(state: State) => [Trace, number]} */
export const pinnedWord = (state) => [ownTrace(state), pinnedStep(state, ownTrace(state))];

/** @type {View} */
export const stepView = {
  name: "step",
  label: "Open one step",
  inLab: true,
  still: true,
  needs: ["open_step"],
  traceAt: ownTrace,
  saved: (state) => ({ rows: [ownTrace(state)], top: sharedTop(state.scene.own) }),
  slide: () => null,
  build(app, scope) {
    app.keepAnswered(scope, "open_step", "Opening the step", pinnedWord, (trace, step) => ({ trace, step }));
    return [
      el("div.row.spread", caption(app, scope, ownTrace), modelControls(app, scope)),
      bound(
        scope,
        el("ol.pipeline"),
        (state) => [state.open_step],
        (opened) => opened && stages(app.state, opened),
      ),
    ];
  },
};

/**
 * A vector as a strip: purple is negative, orange positive, and the ends of the palette are ±`limit`.
 * @type {(label: string, values: number[], limit?: number) => HTMLElement}
 */
function vector(label, values, limit = Math.max(...values.map(Math.abs))) {
  const canvas = el("canvas", {
    width: values.length,
    height: 1,
    role: "img",
    "aria-label": `${label}: ${values.length} values`,
  });
  paintValues(
    contextOf(canvas),
    values.map((value) => value + limit),
    values.length,
    2 * limit,
    DIVERGING_PALETTE,
  );
  return el("div.vector", el("span.label", label), canvas);
}

/** @type {(state: State, opened: OpenedStep) => Content} */
function stages(state, opened) {
  const [trace, step] = pinnedWord(state);
  const [scores, alpha] = [opened.scores.flat(), opened.alpha.flat()];
  const side = sideOf(scores);
  const [lowest, highest] = [Math.min(...scores), Math.max(...scores)];
  /** @type {(values: number[]) => string} */
  const norm = (values) => Math.hypot(...values).toFixed(1);
  const limit = Math.max(...opened.glimpse.map(Math.abs)) / 2;
  /** @type {(label: string, draw: (context: Context) => void) => HTMLElement} */
  const picture = (label, draw) => {
    const canvas = el("canvas.photo", { role: "img", "aria-label": label });
    draw(paintPhoto(canvas, state.scene, SMALL));
    return canvas;
  };
  /** @type {(title: string, equation: string | string[], words: Content, ...numbers: Content[]) => HTMLElement} */
  const stageCard = (title, equation, words, ...numbers) =>
    el("li.card", el("h2", title), el("div.equation", [equation].flat().map(formula)), el("p.note", words), numbers);
  /** @type {(canvas: Content, ...figures: Content[]) => HTMLElement} */
  const beside = (canvas, ...figures) => el("div.coverage", canvas, el("p.figures", figures));
  return [
    stageCard(
      "Score every cell",
      'e_i = v^⊤ "tanh"(W_a a_i + W_h h_{t−1})',
      [
        "In Transformer terms ",
        formula("W_h h"),
        " is the query and ",
        formula("W_a a_i"),
        " a key. They meet in a sum, not a dot product.",
      ],
      beside(
        picture("The scores", (context) =>
          paintValues(
            context,
            scores.map((score) => score - lowest),
            side,
            highest - lowest,
            HEAT_PALETTE,
          ),
        ),
        figure("highest e", highest.toFixed(2)),
        figure("lowest e", lowest.toFixed(2)),
        vector("query", opened.query),
      ),
    ),
    stageCard(
      "Softmax",
      'α_i = {"exp " e_i}÷{∑_k "exp " e_k}',
      `The ${alpha.length} weights are positive and sum to 1.`,
      beside(
        picture(describeStep(trace, step), (context) => paintStep(context, trace, step, sharedTop([trace]), state)),
        figure("largest α", peakOf(alpha).toFixed(3)),
        figure("uniform", (1 / alpha.length).toFixed(3)),
        figure("sum", sum(alpha).toFixed(2)),
      ),
    ),
    stageCard(
      "Read the photo",
      opened.location === null ? "φ = ∑_i α_i a_i" : "φ = a_s",
      [
        "The features ",
        formula("a_i"),
        " are the values. ",
        opened.location === null
          ? "Soft attention blends them all."
          : `Hard attention reads ${cellName(opened.location, side)}.`,
      ],
      vector("φ", opened.glimpse, limit),
      el("p.figures", figure("numbers", opened.glimpse.length), figure("length", norm(opened.glimpse))),
      el("p.note", "In the strips, orange is positive and purple negative."),
    ),
    stageCard(
      "Gate",
      ["β = σ(f_β(h_{t−1}))", "ẑ = β φ"],
      "The model decides how much of the glimpse to let in.",
      el("div.gauge", figure("β", opened.beta.toFixed(2)), bar(opened.beta)),
      vector("ẑ", opened.context, limit),
      el("p.figures", figure("length", norm(opened.context))),
    ),
    stageCard(
      "LSTM",
      ["c_t = f ⊙ c_{t−1} + i ⊙ g", 'h_t = o ⊙ "tanh " c_t'],
      `The gates see ẑ, the old h and the previous word, “${opened.previous_word}”.`,
      el(
        "div.vectors",
        [..."ifog"].map((name, index) => vector(name, opened.gates[index], 1)),
        vector("c", opened.memory, 2),
        vector("h", opened.hidden, 1),
      ),
      el(
        "p.figures",
        [..."ifo"].map((name, index) =>
          figure(`mean ${name}`, (sum(opened.gates[index]) / opened.hidden.length).toFixed(2)),
        ),
      ),
    ),
    stageCard(
      "Next word",
      'p ∝ "exp " L_o(L_y E y_{t−1} + L_h h_t + L_z ẑ)',
      "",
      wordBars(opened.next_words, trace.words[step]),
    ),
  ];
}
