// What the model would say on reading each single cell, and how well soft attention stands in for that.

import { TERMS } from "../../../core/glossary.js";
import { gridSide, ownTrace, pinnedStep } from "../../../core/traces.js";
import { cellName, percent } from "../../../core/wording.js";
import { markCell } from "../../../draw/marks.js";
import { REGION } from "../../../draw/palettes.js";
import { choice, modelControls } from "../../../widgets/controls.js";
import { bound, control, el } from "../../../widgets/dom.js";
import { LARGE, photoPanel, stage } from "../../../widgets/panels.js";
import { caption } from "../../../widgets/player.js";
import { bar, swatch, table, wordBars } from "../../../widgets/readouts.js";
import { explained } from "../../../widgets/terms.js";
import { CELL_SETTING, choosesCell, followedCell, releaseCell } from "../cells.js";
import { openingOnSubject } from "../subject.js";
import { AVERAGES, COMPARED_WORDS, judge, QUESTION } from "./averages.js";
import { whatIfSheet, whatIfSlide } from "./saving.js";
import { WHAT_IF_STATE } from "./state.js";
import { keyOf, labelCell, paintWinners } from "./winners.js";

/** @import { Content, View } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Trace } from "../../../core/types.js" */
/** @import { WhatIf } from "./state.js" */

const DOTS = {
  name: "The dots",
  meaning:
    "The model is run once for each cell, reading only that cell. A dot’s colour is the word that it then finds likeliest, and a larger dot means a higher probability. The key counts each word’s cells.",
};

/** @type {(state: State) => [Trace, number]} */
const pinnedWord = (state) => [ownTrace(state), pinnedStep(state, ownTrace(state))];

/** @type {View} */
export const whatIfView = {
  name: "what-if",
  label: "What if",
  state: WHAT_IF_STATE,
  still: true,
  needs: ["what_if"],
  entering: openingOnSubject,
  traceAt: ownTrace,
  settings: { cell: CELL_SETTING },
  terms: [DOTS, TERMS.half, ...AVERAGES, TERMS.alpha, TERMS.probability],
  drawQuestion(context, state) {
    if (state.chosenCell !== null) markCell(context, state.chosenCell, gridSide(state), REGION);
  },
  slide: whatIfSlide,
  sheet: whatIfSheet,
  build(app, scope) {
    const side = gridSide(app.state);
    app.keepAnswered(scope, "what_if", "Trying every cell", pinnedWord, (trace, step) => ({ trace, step }));
    /** @type {(state: State) => [WhatIf | null, number]} */
    const select = (state) => [state.what_if, followedCell(state)];
    const label = "The word that each cell would give. Arrow keys move between cells.";
    const canvas = photoPanel(app, scope, { name: "main", size: LARGE, label }, select, (context, answer, cell) => {
      if (!answer) return;
      paintWinners(context, answer, ...pinnedWord(app.state), app.state);
      labelCell(context, answer, cell, side);
    });
    const key = bound(
      scope,
      el("div.keys"),
      (state) => [state.what_if],
      (answer) =>
        answer && [explained(DOTS, "It would say"), keyOf(answer).map(({ colour, label }) => swatch(colour, label))],
    );
    const reading = bound(
      scope,
      el("div.what-if"),
      select,
      (answer, cell) =>
        answer && [
          el("h2", `Reading only ${cellName(cell, side)}, it would say`),
          wordBars(answer.by_cell[cell], answer.by_cell[cell][0][0]),
        ],
    );
    const averages = bound(
      scope,
      el("div.approximation"),
      (state) => [state.what_if],
      (answer) => answer && approximation(answer, ownTrace(app.state)),
    );
    const colours = choice(
      scope,
      "Colours",
      [
        { value: false, label: "Grey photo" },
        { value: true, label: "True colours" },
      ],
      (state) => state.colours === "photo",
      (isTrue) => app.set({ colours: isTrue ? "photo" : app.state.initial.colours }),
    );
    return stage(
      app,
      scope,
      choosesCell(app, canvas),
      key,
      modelControls(app, scope),
      // Each word is a question to the model, so pointing at one must not seem to show it.
      caption(app, scope, ownTrace, { hover: false }),
      reading,
      control("approximation", averages),
      el("div.row.small", control("colours", colours), releaseCell(app, scope)),
    );
  },
};

/** @type {(answer: WhatIf, trace: Trace) => Content} */
function approximation(answer, trace) {
  const words = answer.words.slice(0, COMPARED_WORDS);
  const { verdict, reason } = judge(answer, trace);
  return [
    el("h2", QUESTION),
    table(
      ["", ...words],
      AVERAGES.map((average) => [
        explained(average, average.label),
        ...words.map((_, column) => {
          const share = answer[average.key][column];
          return el("div.gauge", el("span.number", percent(share)), bar(share));
        }),
      ]),
    ),
    el("p", el("b", verdict), ` ${reason}`),
  ];
}
