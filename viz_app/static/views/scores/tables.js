// The tables of Scores. A table or a column appears only if some model has a number for it.

import { allGains, dataSetName, mainDataSet, printGain } from "../../core/findings.js";
import { TERMS } from "../../core/glossary.js";
import { decimal, range } from "../../core/numbers.js";
import { card, el } from "../../widgets/dom.js";
import { table } from "../../widgets/readouts.js";
import { explained } from "../../widgets/terms.js";
import { SCORE_TERMS } from "./terms.js";

/** @import { ModelScores, Report } from "../../core/report.js" */

// Xu et al. (2015), Table 1, Flickr8k: BLEU-1 to 4 without a brevity penalty, and METEOR.
const PAPER = { "Paper, soft": [67, 44.8, 29.9, 19.5, 18.93], "Paper, hard": [67, 45.7, 31.4, 21.3, 20.3] };

/** @type {(model: ModelScores) => string} */
export const markedName = ({ name, edited }) => (edited ? `${name} (edited)` : name);

/**
 * @typedef {object} Column
 * @property {Content} heading
 * @property {(model: ModelScores) => Estimate | null | undefined} read
 * @property {number} [digits]
 * @property {string} [unit]
 * @property {1 | -1} [better] whether higher or lower is better; nothing is marked without it
 */

/** @type {(score: Estimate | null | undefined, digits: number, unit?: string, best?: boolean) => Content} */
function estimate(score, digits, unit = "", best = false) {
  if (!score) return "–";
  const [value, low, high] = [score.value, score.low, score.high].map(
    (end) => end !== undefined && decimal(end, digits),
  );
  return [
    best ? el("mark.best", value, unit, el("span.unseen", " (best)")) : value + unit,
    low && high && [" ", el("small", `${low}${low.startsWith("−") ? " to " : "–"}${high}`)],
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
  const cell = (model, { read, digits = 1, unit, better }) => {
    /** @param {ModelScores} other */
    const merit = (other) => Number(read(other)?.value.toFixed(digits)) * (better ?? 0);
    const merits = models.filter(read).map(merit);
    const best = models.includes(model) && new Set(merits).size > 1 && merit(model) === Math.max(...merits);
    return estimate(read(model), digits, unit, best);
  };
  const rows = [...models, ...references].map((model) => [
    markedName(model),
    ...shown.map((column) => cell(model, column)),
  ]);
  return (
    shown.length > 0 &&
    card(title, table(["Model", ...shown.map(({ heading }) => heading)], rows, shown.length > 2), el("p.note", note))
  );
}

/** @type {(score?: Estimate) => Estimate | undefined} */
export const inPercent = (score) =>
  score && {
    value: 100 * score.value,
    ...(score.low !== undefined && score.high !== undefined && { low: 100 * score.low, high: 100 * score.high }),
  };

/**
 * Every share is shown in percent, here as in the findings and the charts.
 * @type {(heading: Content, read: (model: ModelScores) => Estimate | undefined, better?: 1 | -1) => Column}
 */
const percentColumn = (heading, read, better) => ({ heading, read: (m) => inPercent(read(m)), unit: "%", better });

/** @type {(heading: string, read: (model: ModelScores) => number | undefined) => Column} */
const countColumn = (heading, read) => ({
  heading,
  read: (model) => {
    const value = read(model);
    return value === undefined ? null : { value };
  },
  digits: 0,
});

/** @type {(report: Report) => Content} */
export function gainTable(report) {
  const rows = allGains(report).map((gain) => [
    gain.label,
    ...[gain.none, gain.soft].map((score) => (gain.isShare ? estimate(inPercent(score), 1, "%") : estimate(score, 1))),
    printGain(gain)
      .split(/(?=\()/)
      .map((part, index) => (index ? el("small", part) : part)),
    ["Worse", "Not clear", "Better"][gain.verdict + 1],
  ]);
  const names = [report.attention_gain?.none, report.attention_gain?.soft];
  const models = names.flatMap((name) => report.models.find((model) => model.name === name) ?? []);
  return (
    rows.length > 0 &&
    card(
      "What attention buys",
      table(["Measure", ...models.map(markedName), explained(SCORE_TERMS.gain), "With attention"], rows),
      el("p.note", "A difference is clear when its 95% interval leaves out zero."),
    )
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
  /** @type {(heading: Content, read: Column["read"]) => Column} */
  const column = (heading, read) => ({ heading, read, better: 1 });
  const columns = [
    ...range(4).map((order) =>
      column(
        explained(SCORE_TERMS.bleu, `BLEU-${order + 1}`),
        (m) => m.captions?.[main]?.bleu_no_brevity_penalty?.[order],
      ),
    ),
    column(explained(SCORE_TERMS.meteor), (model) => model.captions?.[main]?.meteor),
    ...sets.map(([set]) =>
      column(
        explained(SCORE_TERMS.cider, set === main ? "CIDEr" : `CIDEr on ${dataSetName(set)}`),
        (model) => model.captions?.[set]?.cider,
      ),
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
      percentColumn(explained(SCORE_TERMS.correctness), (model) => model.boxes?.correctness, 1),
      percentColumn(explained(SCORE_TERMS.pointing), (model) => model.boxes?.pointing, 1),
      percentColumn(explained(SCORE_TERMS.another), (model) => model.another_photo?.correctness),
      percentColumn(explained(SCORE_TERMS.region), (model) => model.region),
      { heading: explained(TERMS.entropy), read: (model) => model.entropy, digits: 2 },
    ],
    uniform && `Measured on ${uniform.phrases} phrases with boxes.`,
    references,
  );
}

/** @type {(report: Report) => Content} */
export const deletionTable = (report) =>
  scoreCard(
    explained(SCORE_TERMS.deletion),
    report,
    [
      percentColumn("A word’s mean probability", (model) => model.deletion?.probability),
      {
        heading: `Points lost without its top ${report.blocked_cells} cells`,
        read: (m) => inPercent(m.deletion?.attended),
      },
      {
        heading: `Points lost without ${report.blocked_cells} random cells`,
        read: (m) => inPercent(m.deletion?.random),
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
      ...percentColumn(explained(SCORE_TERMS.removal, label), (model) => model.removal?.[key]),
      digits: 0,
    })),
    `Of ${report.models.find((model) => model.removal)?.removal?.photos} photos whose caption named the object.`,
  );
}

/** @type {(report: Report) => Content} */
export function namingTable(report) {
  const { naming, pairs, side_by_side: two } = report.models.find((model) => model.captions) ?? {};
  const everyday = naming?.["everyday-naming"];
  const otherSplit = pairs && pairs.split !== report.split ? ` (the ${pairs.split} split, as there is no other)` : "";
  const sets = [
    naming?.objects && `${naming.objects.photos} photos of one object`,
    everyday && `${everyday.photos} validation photos of one everyday object`,
    pairs && `${pairs.photos} photos of several subjects${otherSplit}`,
    two?.both_named && `${two.both_named.photos} pictures of two objects side by side`,
  ];
  return scoreCard(
    "Does it name what is in the photo?",
    report,
    [
      percentColumn("Names the object", (model) => model.naming?.objects, 1),
      percentColumn("Names the everyday object", (model) => model.naming?.["everyday-naming"], 1),
      percentColumn(explained(SCORE_TERMS.subjects), (model) => model.pairs, 1),
      percentColumn("Names both, side by side", (model) => model.side_by_side?.both_named, 1),
      percentColumn(explained(SCORE_TERMS.ownHalf), (model) => model.side_by_side?.own_half, 1),
    ],
    `Measured on ${new Intl.ListFormat("en-GB").format(sets.flatMap((set) => set ?? []))}.`,
  );
}

/** @type {(report: Report) => Content} */
export function faultTable(report) {
  const sets = Object.keys(report.models.find((model) => model.captions)?.captions ?? {});
  const columns = /** @type {const} */ (["invented", "doubled"]).flatMap((fault) =>
    sets.map((set) =>
      percentColumn(
        explained(SCORE_TERMS[fault], `${SCORE_TERMS[fault].name} on ${dataSetName(set)}`),
        (model) => model.captions?.[set]?.[fault],
        -1,
      ),
    ),
  );
  return scoreCard("Does it say what is not there?", report, columns, "Shares of the captions. Lower is better.");
}

/** @type {(report: Report) => Content} */
export function genderTable(report) {
  const main = mainDataSet(report);
  const { captions, portraits = {} } = report.models.find((model) => model.captions) ?? {};
  const { gender = {}, couples } = captions?.[main] ?? {};
  const agreed = Object.entries(gender).filter(([, { photos }]) => photos > 0);
  const columns = [
    ...agreed.map(([who, { photos }]) =>
      countColumn(`Wrong, of ${photos} photos of ${who}`, (model) => model.captions?.[main]?.gender?.[who].wrong),
    ),
    ...Object.entries(portraits).map(([who, { photos }]) =>
      countColumn(`Wrong, of ${photos} portraits of ${who}`, (model) => model.portraits?.[who]?.wrong),
    ),
    ...(couples && agreed.length
      ? [
          countColumn("Says “a man and a woman”", (model) => model.captions?.[main]?.couples?.said),
          countColumn("Says it without support", (model) => model.captions?.[main]?.couples?.unsupported),
        ]
      : []),
  ];
  return scoreCard("Whom does it call a man or a woman?", report, columns, [
    "Counts of captions. The model guesses about people, and is often wrong. ",
    agreed.length > 0 && `The photos are those of ${dataSetName(main)} on which people’s captions agree.`,
  ]);
}
