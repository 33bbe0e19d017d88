// @ts-nocheck
// What `sat evaluate` measured. Every number and every verdict here is read from its file, except the paper's.

import { range } from "../core/numbers.js";
import { SERIES_COLOURS } from "../draw/palettes.js";
import { lineChart } from "../widgets/charts.js";
import { card, el } from "../widgets/dom.js";
import { swatch, table } from "../widgets/readouts.js";

/** @import { View } from "../core/contracts.js" */

// Xu et al. (2015), Table 1, Flickr8k: BLEU-1 to 4 without a brevity penalty, and METEOR.
const PAPER = { "Paper, soft": [67, 44.8, 29.9, 19.5, 18.93], "Paper, hard": [67, 45.7, 31.4, 21.3, 20.3] };

/** @type {View} */
export const scoresView = {
  name: "scores",
  label: "Scores",
  photoless: true,
  slide: () => null,
  available: (_state, data) => Boolean(data.scores),
  build({ data: { scores } }) {
    const soft = scores.models.filter((model) => model.attention === "soft");
    return [
      el(
        "p.lead",
        `Measured on the ${scores.split} splits with beam ${scores.beam}. Small figures are 95% intervals over resampled photos. `,
        "Each model is one training seed, and the intervals do not cover the luck of the seed.",
      ),
      captionScores(scores),
      el("section", el("h2", "What λ does"), el("p", lambdaVerdict(soft)), lambdaCharts(scores, soft)),
      el("div.columns.wide", attentionScores(scores), deletionScores(scores)),
      trainingCurves(scores.models),
    ];
  },
};

function estimate(score, digits = 1) {
  if (!score) return "–";
  const fixed = (value) => Number(value.toFixed(digits)).toFixed(digits).replace("-", "−"); // and never "−0.000"
  return [
    fixed(score.value),
    score.low !== undefined &&
      el("small", ` ${fixed(score.low)}${fixed(score.low).startsWith("−") ? " to " : "–"}${fixed(score.high)}`),
  ];
}

function captionScores({ models }) {
  const { flickr8k, coco } = models[0].captions;
  return card(
    "Captions",
    table(
      ["Flickr8k", "BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "METEOR", "BLEU-4 with penalty", "CIDEr", "CIDEr on COCO"],
      [
        ...models.map(({ name, captions: { flickr8k: scores, coco: other } }) => [
          name,
          ...[...scores.bleu_no_brevity_penalty, scores.meteor, scores.bleu[3], scores.cider, other.cider].map(
            (score) => estimate(score),
          ),
        ]),
        ...Object.entries(PAPER).map(([name, values]) => [
          name,
          ...values.map((value) => value.toFixed(1)),
          "–",
          "–",
          "–",
        ]),
      ],
    ),
    el(
      "p.note",
      `${flickr8k.photos} Flickr8k photos and ${coco.photos} from COCO. As in the paper’s Table 1, the first BLEU columns have no brevity penalty. `,
      "The race is not fair: we use a newer encoder (DINOv2, not VGG-19) and add COCO photos to the training data.",
    ),
  );
}

function lambdaVerdict(soft) {
  const cider = (model) => model.captions.flickr8k.cider;
  const best = soft.reduce((a, b) => (cider(b).value > cider(a).value ? b : a));
  const [first, last] = [soft[0], soft.at(-1)];
  const change = (label, read, digits) =>
    `${label} from ${read(first).value.toFixed(digits)} to ${read(last).value.toFixed(digits)}`;
  const clear = cider(best).low > cider(first).high;
  return (
    `The paper says that the penalty improves captions. Here CIDEr is highest at λ = ${best.lam}` +
    (best === first || clear ? ". " : `, though its interval overlaps that of λ = ${first.lam}. `) +
    `Raising λ from ${first.lam} to ${last.lam} takes ${change("CIDEr", cider, 1)}, ${change("attention correctness", (model) => model.boxes.correctness, 2)} ` +
    `and ${change("the penalty above its floor", (model) => model.penalty, 3)}.`
  );
}

function lambdaCharts({ controls }, soft) {
  const chart = (title, read, rules) =>
    lineChart(
      title,
      "λ (evenly spaced)",
      soft.map((model) => model.lam),
      [{ colour: SERIES_COLOURS[0], points: soft.map(read) }],
      rules,
    );
  return el(
    "div.columns",
    chart("CIDEr on Flickr8k", (model) => model.captions.flickr8k.cider),
    chart("Entropy of a map, in nats", (model) => model.entropy, [{ label: "uniform", value: Math.log(196) }]),
    chart("Penalty above its floor", (model) => model.penalty),
    chart(
      "Attention correctness",
      (model) => model.boxes.correctness,
      Object.entries(controls).map(([label, { correctness }]) => ({ label, value: correctness.value })),
    ),
  );
}

function attentionScores({ models, controls }) {
  const pair = ({ correctness, pointing }) => [estimate(correctness, 3), estimate(pointing, 3)];
  return card(
    "Does it look at what it names?",
    table(
      ["", "Correctness", "Pointing", "Correctness of another photo’s maps"],
      [
        ...models.map((model) => [model.name, ...pair(model.boxes), estimate(model.another_photo.correctness, 3)]),
        ["Uniform map", ...pair(controls.uniform), "–"],
        ["Centre of the photo", ...pair(controls.centre), "–"],
      ],
    ),
    el(
      "p.note",
      `On ${controls.uniform.phrases} phrases that people boxed for Flickr30k Entities. Correctness is the share of attention inside the box, at the phrase’s best word. `,
      "Pointing is how often the peak for its last word is inside; for hard attention, that is the cell it read.",
    ),
  );
}

function deletionScores({ models, blocked_cells: cells }) {
  return card(
    "Is the map an explanation?",
    table(
      ["", "A word’s mean probability", `Fall without its top ${cells} cells`, `Fall without ${cells} random cells`],
      models.map(({ name, deletion }) => [
        name,
        ...[deletion.probability, deletion.attended, deletion.random].map((score) => estimate(score, 3)),
      ]),
    ),
    el(
      "p.note",
      "Cells are blocked for one word at a time, in the model’s own captions. If the map explains the word, blocking its peak should cost more than blocking cells at random. ",
      "The neighbouring cells, the earlier words and the initial state still carry much of the same news.",
    ),
  );
}

function trainingCurves(models) {
  const epochs = range(Math.max(...models.map((model) => model.training.curve.length))).map((index) => index + 1);
  const chart = (title, key) =>
    lineChart(
      title,
      "epoch",
      epochs,
      models.map((model, index) => ({
        colour: SERIES_COLOURS[index],
        points: model.training.curve.map((point) => ({ value: point[key] })),
      })),
    );
  const continued = models.filter((model) => model.training.started_from);
  return el(
    "section",
    el("h2", "Training"),
    el(
      "div.columns",
      chart("Training loss, nats per word", "train_loss"),
      chart("Validation CIDEr, greedy, both data sets", "val_cider"),
      card(
        "Models",
        el(
          "div.keys",
          models.map((model, index) => swatch(SERIES_COLOURS[index], model.name)),
        ),
        el(
          "p",
          "The soft models share their data, seed and schedule, and differ only in λ. The loss shown leaves out the penalty.",
        ),
        continued.map(({ name, training }) =>
          el(
            "p",
            el("b", name),
            ` began with the weights of ${training.started_from.name} and trained for ${training.curve.length} more epochs. `,
            "Each glimpse was rewarded for its own word. The paper trains from scratch and rewards the whole sentence.",
          ),
        ),
      ),
    ),
  );
}
