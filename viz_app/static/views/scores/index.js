// What `sat evaluate` measured. Every number and every verdict here is read from its file, except the paper's.

import { explanationFinding, lambdaFinding, lookingFinding } from "../../core/findings.js";
import { TERMS } from "../../core/glossary.js";
import { drawPlot } from "../../widgets/charts.js";
import { card, control, el } from "../../widgets/dom.js";
import { explained, withTerms } from "../../widgets/terms.js";
import {
  deletionPlot,
  explanationPlot,
  lambdaCharts,
  lookingPlot,
  removalChart,
  spreadPlot,
  trainingCurves,
} from "./plots.js";
import { attentionTable, captionTable, deletionTable, namingTable, portraitTable, removalTable } from "./tables.js";
import { SCORE_TERMS } from "./terms.js";

/** @import { Content, View } from "../../core/contracts.js" */
/** @import { Report } from "../../core/types.js" */

/** @type {(report: Report) => (import("../../core/findings.js").Finding & {plot: SVGElement})[]} */
function findings(report) {
  const kinds = /** @type {const} */ ([
    [lookingFinding, lookingPlot],
    [lambdaFinding, spreadPlot],
    [explanationFinding, explanationPlot],
  ]);
  return kinds.flatMap(([find, plot]) => {
    const finding = find(report);
    return finding ? { ...finding, plot: plot(report) } : [];
  });
}

const MENTIONED = {
  λ: TERMS.lambda,
  entropy: TERMS.entropy,
  CIDEr: SCORE_TERMS.cider,
  "object’s box": SCORE_TERMS.correctness,
  Blocking: SCORE_TERMS.removal,
};

/** @type {View} */
export const scoresView = {
  name: "scores",
  label: "Scores",
  photoless: true,
  available: (_state, data) => Boolean(data.scores),
  terms: [...Object.values(SCORE_TERMS), TERMS.lambda, TERMS.entropy, TERMS.floor],
  slide: (_state, { scores }) =>
    scores
      ? {
          title: "Three findings about attention",
          panels: findings(scores).map(({ answer, detail, plot }) => ({
            title: answer,
            draw: drawPlot(plot),
            lines: [detail],
          })),
          note: `Measured on the ${scores.split} split. Lines are 95% intervals, and grey bars are controls. Each model is one training seed.`,
        }
      : null,
  build({ data: { scores, addedScores = [] } }) {
    return (
      scores && [
        el(
          "div.columns.findings",
          findings(scores).map(({ question, answer, detail, plot }) =>
            el("section.card", el("p.note", question), el("h2", answer), el("p", withTerms(detail, MENTIONED)), plot),
          ),
        ),
        addedScores.map((report) =>
          control("tables", el("section.added", el("h2", "Your models"), unscored(report), details(report, false))),
        ),
        control(
          "tables",
          el("section", el("h2", addedScores.length ? "The shipped models" : "All the scores"), details(scores, true)),
        ),
      ]
    );
  },
};

/** @type {(report: Report) => Content} */
function unscored({ models }) {
  const names = models.filter((model) => !model.captions).map(({ name }) => name);
  return (
    names.length > 0 &&
    el(
      "p",
      `There are no scores for the present weights of ${names.join(", ")}. To add them, run `,
      el("code", "sat evaluate"),
      " with ",
      el("code", "--out"),
      " set to scores.json in the checkpoints’ folder, and start the app again.",
    )
  );
}

/** @type {(report: Report, shipped: boolean) => Content} */
function details(report, shipped) {
  const scored = report.models.some((model) => model.captions);
  return [
    scored && [
      el(
        "p",
        `Measured on the ${report.split} split with beam ${report.beam}. The best value in a column is marked, and small figures are `,
        explained(SCORE_TERMS.interval, "95% intervals"),
        ". Each model is one training seed.",
      ),
      captionTable(report, shipped),
      attentionTable(report),
      lambdaCharts(report),
      el(
        "div.columns.wide",
        deletionTable(report),
        report.models.some((model) => model.deletion) &&
          card(
            "What a word loses",
            deletionPlot(report),
            el("p.note", "Blue is without the word’s top cells, and grey without random ones."),
          ),
      ),
      el("div.columns.wide", removalTable(report), removalChart(report)),
      el("div.columns.wide", namingTable(report), portraitTable(report)),
    ],
    trainingCurves(report),
  ];
}
