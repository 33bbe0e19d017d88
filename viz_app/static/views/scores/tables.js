// The tables of Scores. A table or a column appears only if some model has a number for it.

import { mainDataSet } from "../../core/findings.js";
import { TERMS } from "../../core/glossary.js";
import { range } from "../../core/numbers.js";
import { card, el } from "../../widgets/dom.js";
import { table } from "../../widgets/readouts.js";
import { explained } from "../../widgets/terms.js";
import { SCORE_TERMS } from "./terms.js";

/** @import { Content } from "../../core/contracts.js" */
/** @import { Estimate, ModelScores, Report } from "../../core/types.js" */

// Xu et al. (2015), Table 1, Flickr8k: BLEU-1 to 4 without a brevity penalty, and METEOR.
const PAPER = { "Paper, soft": [67, 44.8, 29.9, 19.5, 18.93], "Paper, hard": [67, 45.7, 31.4, 21.3, 20.3] };
/** @type {Record<string, string>} */
const DATA_SETS = { flickr8k: "Flickr8k", coco: "COCO" };

/** @type {(name: string) => string} */
export const dataSetName = (name) => (Object.hasOwn(DATA_SETS, name) ? DATA_SETS[name] : name);

/**
 * @typedef {object} Column
 * @property {Content} heading
 * @property {(model: ModelScores) => Estimate | null | undefined} read
 * @property {number} [digits]
 * @property {1 | -1} [better] whether higher or lower is better; nothing is marked without it
 */

/** @type {(score: Estimate | null | undefined, digits: number, best?: boolean) => Content} */
function estimate(score, digits, best = false) {
  if (!score) return "–";
  /** @param {number} value */
  const fixed = (value) => Number(value.toFixed(digits)).toFixed(digits).replace("-", "−"); // and never "−0.000"
  const { value, low, high } = score;
  return [
    best ? el("mark.best", fixed(value), el("span.unseen", " (best)")) : fixed(value),
    low !== undefined &&
      high !== undefined && [
        " ",
        el("small", `${fixed(low)}${fixed(low).startsWith("−") ? " to " : "–"}${fixed(high)}`),
      ],
  ];
}

/**
 * `references` are rows that do not compete.
 * @type {(title: Content, report: Report, columns: Column[], note: Content, references?: ModelScores[]) => HTMLElement | false}
 */
function scoreCard(title, { models: all }, columns, note, references = []) {
  const shown = columns.filter(({ read }) => all.some(read));
  const models = all.filter((model) => shown.some(({ read }) => read(model)));
  /** @type {(model: ModelScores, column: Column) => Content} */
  const cell = (model, { read, digits = 1, better }) => {
    /** @param {ModelScores} other */
    const merit = (other) => Number(read(other)?.value.toFixed(digits)) * (better ?? 0);
    const merits = models.filter(read).map(merit);
    return estimate(
      read(model),
      digits,
      models.includes(model) && new Set(merits).size > 1 && merit(model) === Math.max(...merits),
    );
  };
  const rows = [...models, ...references].map((model) => [model.name, ...shown.map((column) => cell(model, column))]);
  return (
    shown.length > 0 &&
    card(title, table(["Model", ...shown.map(({ heading }) => heading)], rows, shown.length > 2), el("p.note", note))
  );
}

/** @type {(report: Report, withPaper: boolean) => Content} */
export function captionTable(report, withPaper) {
  const main = mainDataSet(report);
  const sets = Object.entries(report.models.find((model) => model.captions)?.captions ?? {});
  const paper = withPaper && main === "flickr8k";
  const references = Object.entries(paper ? PAPER : {}).map(([name, values]) => {
    const scores = values.map((value) => ({ value }));
    return { name, captions: { [main]: { bleu_no_brevity_penalty: scores, meteor: scores[4] } } };
  });
  /** @type {Column[]} */
  const columns = [
    ...range(4).map(
      (order) =>
        /** @type {Column} */ ({
          heading: explained(SCORE_TERMS.bleu, `BLEU-${order + 1}`),
          read: (model) => model.captions?.[main]?.bleu_no_brevity_penalty[order],
          better: 1,
        }),
    ),
    { heading: explained(SCORE_TERMS.meteor), read: (model) => model.captions?.[main]?.meteor, better: 1 },
    ...sets.map(
      ([set]) =>
        /** @type {Column} */ ({
          heading: explained(SCORE_TERMS.cider, set === main ? "CIDEr" : `CIDEr on ${dataSetName(set)}`),
          read: (model) => model.captions?.[set]?.cider,
          better: 1,
        }),
    ),
  ];
  return scoreCard(
    `Captions on ${dataSetName(main)}`,
    report,
    columns,
    [
      `Measured on ${sets.map(([set, { photos }]) => `${photos} photos of ${dataSetName(set)}`).join(" and ")}. `,
      paper &&
        "The race with the paper is not fair: these models have a newer encoder (DINOv2, not VGG-19) and more training data.",
    ],
    references,
  );
}

/** @type {(report: Report) => Content} */
export function attentionTable(report) {
  const { uniform, centre } = report.controls;
  const references = Object.entries({ "Even map": uniform, "Centre of the photo": centre }).flatMap(([name, boxes]) =>
    boxes ? { name, boxes } : [],
  );
  return scoreCard(
    "Attention",
    report,
    [
      { heading: explained(SCORE_TERMS.correctness), read: (model) => model.boxes?.correctness, digits: 3, better: 1 },
      { heading: explained(SCORE_TERMS.pointing), read: (model) => model.boxes?.pointing, digits: 3, better: 1 },
      { heading: explained(SCORE_TERMS.another), read: (model) => model.another_photo?.correctness, digits: 3 },
      { heading: explained(SCORE_TERMS.region, "Half region, %"), read: (model) => inPercent(model.region) },
      { heading: explained(TERMS.entropy), read: (model) => model.entropy, digits: 2 },
    ],
    uniform && `Measured on ${uniform.phrases} phrases with boxes.`,
    references,
  );
}

/** @type {(score?: Estimate) => Estimate | undefined} */
export const inPercent = (score) =>
  score && {
    value: 100 * score.value,
    ...(score.low !== undefined && score.high !== undefined && { low: 100 * score.low, high: 100 * score.high }),
  };

/** @type {(report: Report) => Content} */
export const deletionTable = (report) =>
  scoreCard(
    explained(SCORE_TERMS.deletion),
    report,
    [
      { heading: "A word’s mean probability", read: (model) => model.deletion?.probability, digits: 3 },
      {
        heading: `Fall without its top ${report.blocked_cells} cells`,
        read: (model) => model.deletion?.attended,
        digits: 3,
      },
      {
        heading: `Fall without ${report.blocked_cells} random cells`,
        read: (model) => model.deletion?.random,
        digits: 3,
      },
    ],
    "The neighbouring cells, the earlier words and the initial state still carry much of what the blocked cells held.",
  );

/** @type {(report: Report) => Content} */
export function removalTable(report) {
  const columns = /** @type {const} */ ([
    ["steered", "Blocked"],
    ["steered_control", "Random region blocked"],
    ["hidden", "Hidden"],
    ["hidden_control", "Random region hidden"],
  ]);
  return scoreCard(
    "Does an object’s noun leave the caption?",
    report,
    columns.map(([key, label]) => ({
      heading: explained(SCORE_TERMS.removal, label),
      read: (model) => inPercent(model.removal?.[key]),
      digits: 0,
    })),
    `In percent of ${report.models.find((model) => model.removal)?.removal?.photos} photos whose caption named the object.`,
  );
}

/** @type {(report: Report) => Content} */
export function namingTable(report) {
  const groups = Object.entries(report.models.find((model) => model.naming)?.naming ?? {});
  return scoreCard(
    "Does it name what is in the photo?",
    report,
    groups.map(([group]) => ({
      heading: group.replaceAll("_", " "),
      read: (model) => inPercent(model.naming?.[group]),
      digits: 0,
      better: 1,
    })),
    `How often the caption names the photo’s subject, in percent of ${groups.map(([group, { photos }]) => `${photos} photos of ${group.replaceAll("_", " ")}`).join(" and ")}.`,
  );
}

/** @type {(report: Report) => Content} */
export function portraitTable(report) {
  const groups = Object.entries(report.models.find((model) => model.portraits)?.portraits ?? {});
  const columns = groups.flatMap(([group, { photos }]) =>
    /** @type {const} */ (["right", "wrong"]).map(
      (verdict) =>
        /** @type {Column} */ ({
          heading: `${verdict === "right" ? "Right" : "Wrong"}, of ${photos} ${group}`,
          read: ({ portraits }) => portraits?.[group] && { value: portraits[group][verdict] },
          digits: 0,
        }),
    ),
  );
  return scoreCard(
    "Whom does it call a man or a woman?",
    report,
    columns,
    "Counts of portraits. The other captions use no gendered word, or both kinds.",
  );
}
