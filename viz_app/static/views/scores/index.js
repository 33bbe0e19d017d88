// What `sat evaluate` measured. Every number and every verdict here is read from its file, except the paper's.

import { attentionFinding, explanationFinding, lambdaFinding, lookingFinding } from "../../core/findings.js";
import { TERMS } from "../../core/glossary.js";
import { choiceSetting } from "../../core/settings.js";
import { drawPlot } from "../../widgets/charts.js";
import { control, el } from "../../widgets/dom.js";
import { explained, withTerms } from "../../widgets/terms.js";
import { attentionPlot, explanationPlot, lambdaCharts, lookingPlot, spreadPlot, trainingCurves } from "./plots.js";
import { SCORES_STATE } from "./state.js";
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

/** @import { Content, Scope, View } from "../../core/contracts.js" */
/** @import { Report } from "../../core/report.js" */

const FINDINGS = /** @type {const} */ ([
  ["attention", attentionFinding, attentionPlot],
  ["looking", lookingFinding, lookingPlot],
  ["lambda", lambdaFinding, spreadPlot],
  ["explanation", explanationFinding, explanationPlot],
]);

/** @param {Report} report */
const findings = (report) =>
  FINDINGS.flatMap(([key, find, plot]) => {
    const finding = find(report);
    return finding ? { ...finding, key, plot: plot(report) } : [];
  });

const MENTIONED = {
  λ: TERMS.lambda,
  entropy: TERMS.entropy,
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
  settings: {
    finding: choiceSetting(
      "finding",
      FINDINGS.map(([key]) => key),
    ),
  },
  available: (_state, data) => Boolean(data.scores || data.addedScores?.length),
  terms: [...Object.values(SCORE_TERMS), TERMS.lambda, TERMS.entropy, TERMS.floor],
  slide({ finding }, { scores }) {
    if (!scores) return null;
    const all = findings(scores);
    const chosen = all.find(({ key }) => key === finding);
    return {
      title: chosen?.question ?? "Findings about attention",
      panels: (chosen ? [chosen] : all).map(({ answer, detail, plot }) => ({
        title: answer,
        draw: drawPlot(plot),
        lines: [detail],
      })),
      note: `${measuredOn(scores)}. Lines are 95% intervals, and grey bars are controls. Each model is one training seed.`,
    };
  },
  build: ({ data: { scores, addedScores = [] } }, scope) => [
    scores && findingCards(scores, scope),
    addedScores.map((report) =>
      control("tables", el("section.added", el("h2", "Your models"), unscored(report), details(report, false))),
    ),
    scores &&
      control(
        "tables",
        el("section", el("h2", addedScores.length ? "The shipped models" : "All the scores"), details(scores, true)),
      ),
  ],
};

/** @type {(report: Report, scope: Scope) => Content} */
function findingCards(report, scope) {
  const all = findings(report);
  const cards = all.map(({ question, answer, detail, plot }) =>
    el("section.card", el("p.note", question), el("h2", answer), el("p", withTerms(detail, MENTIONED)), plot),
  );
  scope.watch(
    (state) => [state.finding],
    (finding) => {
      for (const [index, card] of cards.entries()) card.ariaCurrent = String(all[index].key === finding);
    },
  );
  return el("div.columns.verdicts", cards);
}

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
function details(report, shipped) {
  const scored = report.models.some((model) => model.captions);
  return [
    scored && [
      el(
        "p",
        `${measuredOn(report)}. The best value in a column is marked, and small figures are `,
        explained(SCORE_TERMS.interval, "95% intervals"),
        ". Each model is one training seed.",
      ),
      gainTable(report),
      captionTable(report, shipped),
      namingTable(report),
      faultTable(report),
      attentionTable(report),
      lambdaCharts(report),
      deletionTable(report),
      removalTable(report),
      genderTable(report),
    ],
    trainingCurves(report),
  ];
}
