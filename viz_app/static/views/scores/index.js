// What `sat evaluate` measured. Every number and every verdict here is read from its file, except the paper's.

import { attentionFinding, explanationFinding, lambdaFinding, lookingFinding } from "../../core/findings.js";
import { TERMS } from "../../core/glossary.js";
import { choiceSetting } from "../../core/settings.js";
import { drawPlot } from "../../widgets/charts.js";
import { control, el } from "../../widgets/dom.js";
import { explained, withTerms } from "../../widgets/terms.js";
import { attentionPlot, explanationPlot, lambdaCharts, lookingPlot, spreadPlot, trainingCurves } from "./plots.js";
import {
  attentionTable,
  captionTable,
  deletionTable,
  faultTable,
  gainTable,
  genderTable,
  markedName,
  namingTable,
  removalTable,
} from "./tables.js";
import { SCORE_TERMS } from "./terms.js";

/** @import { Report } from "../../core/report.js" */

const FINDINGS = /** @type {const} */ ([
  ["attention", attentionFinding, attentionPlot],
  ["looking", lookingFinding, lookingPlot],
  ["lambda", lambdaFinding, spreadPlot],
  ["explanation", explanationFinding, explanationPlot],
]);

export const SCORES_STATE = {
  kept: { finding: "" }, // the one that a link or a lesson step points to
  perPhoto: {},
};

/**
 * A lesson step shows its own finding alone. Everywhere else all of them show.
 * @param {Report} report
 * @param {State} state
 */
const findings = (report, { lesson, finding: named }) =>
  FINDINGS.flatMap(([key, find, plot]) => {
    const finding = (lesson === null || !named || key === named) && find(report);
    return finding ? { ...finding, key, plot: plot(report) } : [];
  });

const MENTIONED = {
  λ: TERMS.lambda,
  CIDEr: SCORE_TERMS.cider,
  "95% intervals": SCORE_TERMS.gain,
  "every subject": SCORE_TERMS.subjects,
  "object’s box": SCORE_TERMS.correctness,
  Blocking: SCORE_TERMS.removal,
};

/** @type {View} */
export const scoresView = {
  name: "scores",
  label: "Scores",
  photoless: true,
  state: SCORES_STATE,
  entering: () => ({ finding: "" }),
  settings: {
    finding: choiceSetting(
      "finding",
      FINDINGS.map(([key]) => key),
    ),
  },
  available: (_state, data) => Boolean(data.scores || data.addedScores?.length),
  terms: [...Object.values(SCORE_TERMS), TERMS.lambda, TERMS.entropy, TERMS.floor],
  slide(state, { scores }) {
    if (!scores) return null;
    const shown = findings(scores, state);
    return {
      title: shown.length === 1 ? shown[0].question : "Findings about attention",
      panels: shown.map(({ answer, detail, plot }) => ({
        title: answer,
        draw: drawPlot(plot),
        lines: [detail],
      })),
      note: `${measuredOn(scores)}. Lines are 95% intervals, and grey bars are controls. Each model is one training seed.`,
    };
  },
  build(app) {
    const { scores, addedScores = [] } = app.data;
    return [
      scores && el("div.columns.verdicts", (state) => findingCards(scores, state)),
      addedScores.map((report) =>
        control("tables", el("section.added", el("h2", "Your models"), unscored(report), details(report, false))),
      ),
      scores &&
        control(
          "tables",
          el("section", el("h2", addedScores.length ? "The shipped models" : "All the scores"), details(scores, true)),
        ),
    ];
  },
};

/** @type {(report: Report, state: State) => Content} */
const findingCards = (report, state) =>
  findings(report, state).map(({ key, question, answer, detail, plot }) =>
    el(
      "section.card",
      { "aria-current": key === state.finding },
      el("p.note", question),
      el("h2", answer),
      el("p", withTerms(detail, MENTIONED)),
      plot,
    ),
  );

/** @type {(report: Report) => string} */
function measuredOn({ split, beam, models }) {
  const other = models.find(({ pairs }) => pairs && pairs.split !== split)?.pairs?.split;
  return `Measured on the ${split} split${other ? ` (“every subject” on ${other})` : ""} with beam ${beam}`;
}

/** @type {(report: Report) => Content} */
function unscored({ models }) {
  const names = models.filter((model) => !model.captions).map(markedName);
  return (
    names.length > 0 &&
    el(
      "p",
      `There are no scores for ${names.join(", ")} with the present weights and code. To add them, run `,
      el("code", "sat evaluate"),
      " with ",
      el("code", "--out"),
      " set to scores.json in the checkpoints’ folder, and start the app again.",
    )
  );
}

/** @type {(report: Report, shipped: boolean) => Content} */
const details = (report, shipped) => [
  report.models.some((model) => model.captions) && [
    el(
      "p",
      `${measuredOn(report)}. The best value in a column is marked, and small figures are `,
      explained(SCORE_TERMS.interval, "95% intervals"),
      ". Each model is one training seed.",
    ),
    [gainTable(report), captionTable(report, shipped)],
    [namingTable, faultTable, attentionTable, lambdaCharts, deletionTable, removalTable, genderTable].map((part) =>
      part(report),
    ),
  ],
  trainingCurves(report),
];
