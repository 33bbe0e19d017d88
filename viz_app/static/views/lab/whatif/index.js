// What the model would say on reading each single cell, and how well soft attention stands in for that.

import { TERMS } from "../../../core/glossary.js";
import { gridSide, isNone, ownTrace, pinnedStep } from "../../../core/traces.js";
import { cellName, describeTrace, percent } from "../../../core/wording.js";
import { aspectOf } from "../../../draw/canvas.js";
import { drawSheet, photoTile, tileHeight } from "../../../draw/grid.js";
import { markCell } from "../../../draw/marks.js";
import { REGION } from "../../../draw/palettes.js";
import { drawPhoto } from "../../../draw/sheet.js";
import { choice, modelControls } from "../../../widgets/controls.js";
import { control, el } from "../../../widgets/dom.js";
import { LARGE, photoPanel, stage } from "../../../widgets/panels.js";
import { caption } from "../../../widgets/player.js";
import { swatch, table, wordBars } from "../../../widgets/readouts.js";
import { explained } from "../../../widgets/terms.js";
import { CELL_SETTING, choosesCell, followedCell, releaseCell } from "../cells.js";
import { drawKey, keyOf, labelCell, paintWinners } from "./winners.js";

/** @import { WhatIf } from "../state.js" */

const COMPARED_WORDS = 3;
const ONLY_AVERAGES = " This model has no attention: its α is even, and it never learned to read one cell.";
const QUESTION = "Does soft attention approximate hard?";

/** @type {(Term & {key: "mixture" | "nwgm" | "soft", label: string})[]} */
const AVERAGES = [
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

const DOTS = {
  name: "The dots",
  meaning:
    "The model is run once for each cell, reading only that cell. A dot’s colour is the word that it then finds likeliest, and a larger dot means a higher probability. The key counts each word’s cells.",
};

/** @type {Painter} */
function paintDots(context, state) {
  if (!state.what_if) return;
  paintWinners(context, state.what_if, ownTrace(state), pinnedStep(state, ownTrace(state)), state);
  labelCell(context, state.what_if, followedCell(state), gridSide(state));
}

/** @type {(state: State) => string} */
const readingOnly = (state) => `Reading only ${cellName(followedCell(state), gridSide(state))}, it would say`;

/** @type {View} */
export const whatIfView = {
  name: "what-if",
  label: "What if",
  still: true,
  needs: ["what_if"],
  traceAt: ownTrace,
  settings: { cell: CELL_SETTING },
  terms: [DOTS, TERMS.half, ...AVERAGES, TERMS.alpha, TERMS.probability],
  drawQuestion(context, state) {
    if (state.chosenCell !== null) markCell(context, state.chosenCell, gridSide(state), REGION);
  },
  slide: whatIfSlide,
  sheet: whatIfSheet,
  build(app) {
    app.keepAnswered("what_if", "Trying every cell", (state) => ({
      trace: ownTrace(state),
      step: pinnedStep(state, ownTrace(state)),
    }));
    const canvas = photoPanel(
      "main",
      LARGE,
      "The word that each cell would give. Arrow keys move between cells.",
      paintDots,
    );
    const key = el(
      "div.row.keys",
      ({ what_if: answer }) =>
        answer && [explained(DOTS, "It would say"), keyOf(answer).map(({ colour, label }) => swatch(colour, label))],
    );
    const reading = el("div.what-if", (state) => {
      const ranking = state.what_if?.by_cell[followedCell(state)];
      return ranking && [el("h2", readingOnly(state)), wordBars(ranking, ranking[0][0])];
    });
    const averages = el("div.approximation", (state) => state.what_if && approximation(state.what_if, ownTrace(state)));
    const colours = choice(
      "Colours",
      [
        [false, "Grey photo"],
        [true, "True colours"],
      ],
      (state) => state.colours === "photo",
      (isTrue) => app.set({ colours: isTrue ? "photo" : app.state.initial.colours }),
    );
    return stage(
      app,
      choosesCell(app, canvas),
      key,
      modelControls(app),
      // Each word is a question to the model, so pointing at one must not seem to show it.
      caption(app, ownTrace, { hover: false }),
      reading,
      control("approximation", averages),
      el("div.row.small", control("colours", colours), releaseCell(app)),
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
        ...answer[average.key]
          .slice(0, words.length)
          .map((share) => el("div.gauge", { "--share": share }, percent(share))),
      ]),
    ),
    el("p", el("b", verdict), ` ${reason}`),
  ];
}

const LEGEND = "A dot is the word that reading only that cell would give.";

/** @type {(state: State) => Slide | null} */
function whatIfSlide(state) {
  const { what_if: answer, scene } = state;
  if (!answer) return null;
  const [trace, cell] = [ownTrace(state), followedCell(state)];
  const [step, { verdict, reason }] = [pinnedStep(state, trace), judge(answer, trace)];
  const averages = AVERAGES.map(({ key, label }) => {
    const odds = answer.words.slice(0, COMPARED_WORDS).map((word, index) => `${word} ${percent(answer[key][index])}`);
    return `${label}: ${odds.join(", ")}`;
  });
  return {
    title: `What if it read just one cell for “${trace.words[step]}”?`,
    subject: `${trace.model.name}-${trace.words[step]}`,
    caption: { trace, step },
    note: `${LEGEND} The model is ${describeTrace(trace, scene.lineup)}.`,
    panels: [
      {
        draw(context, width, height) {
          const tall = Math.min(height - 90, width / aspectOf(scene));
          drawPhoto(context, scene, [0, 0, width, tall], (photo) => paintDots(photo, state));
          drawKey(context, answer, tall, width, 28);
        },
      },
      {
        title: readingOnly(state),
        bars: answer.by_cell[cell],
        marked: answer.by_cell[cell][0][0],
        lines: ["", QUESTION, ...averages, "", `${verdict} ${reason}`],
      },
    ],
  };
}

/**
 * The screen holds one word's answer, so the others are asked for.
 * @type {NonNullable<View["sheet"]>}
 */
function whatIfSheet(state, ask, credit) {
  const [{ scene, source }, trace] = [state, ownTrace(state)];
  const [width, height] = [480, tileHeight(scene, 480)];
  const tiles = trace.words.map((word, step) => async (/** @type {Context} */ context) => {
    const answer = await ask("what_if", { source, trace, step });
    photoTile(scene, width, word, "", (photo) => paintWinners(photo, answer, trace, step, state))(context);
    drawKey(context, answer, height, width, 20);
  });
  return drawSheet(state, [{ trace, tiles }], {
    columns: 4,
    size: [width, height + 80],
    credit: `${LEGEND} ${credit}`,
  });
}
