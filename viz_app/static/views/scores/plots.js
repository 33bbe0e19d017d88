// The charts of Scores.

import {
  attentionGains,
  dataSetName,
  lambdaSeries,
  mainDataSet,
  placedCurve,
  sharedEpochs,
  wholePercent,
} from "../../core/findings.js";
import { TERMS } from "../../core/glossary.js";
import { range } from "../../core/numbers.js";
import { modelTitle } from "../../core/wording.js";
import { SERIES_COLOURS } from "../../draw/palettes.js";
import { barPlot, linePlot } from "../../widgets/charts.js";
import { card, el } from "../../widgets/dom.js";
import { swatch } from "../../widgets/readouts.js";
import { explained } from "../../widgets/terms.js";
import { inPercent } from "./tables.js";
import { SCORE_TERMS } from "./terms.js";

/** @import { ModelScores, Report } from "../../core/report.js" */

/**
 * Bars share one scale, so CIDEr is drawn only where there is no share to draw.
 * @type {(report: Report) => SVGElement}
 */
export function attentionPlot(report) {
  const gains = attentionGains(report);
  const alike = gains.filter(({ isShare }) => isShare === gains[0].isShare);
  const bars = alike.flatMap(({ label, soft, none }) => [
    { ...soft, label: `${label}, with attention` },
    { ...none, label: "and without", grey: true },
  ]);
  return barPlot(gains[0].isShare ? "Share of the captions" : "The captions’ score", bars, gains[0].print);
}

/** @type {(report: Report) => SVGElement} */
export function lookingPlot({ models: [{ name, boxes, another_photo }], controls }) {
  const bars = Object.entries({
    [name]: boxes,
    "another photo’s maps": another_photo,
    "the centre of the photo": controls.centre,
    "an even map": controls.uniform,
  });
  return barPlot(
    "Attention inside the box",
    bars.flatMap(([label, scores]) => (scores ? { label, ...scores.correctness, grey: label !== name } : [])),
    wholePercent,
  );
}

/** @type {(report: Report) => SVGElement} */
export function spreadPlot(report) {
  const bars = lambdaSeries(report).flatMap(({ lam, region }) => (region ? { label: `λ = ${lam}`, ...region } : []));
  return barPlot("The photo inside the outline", bars, wholePercent);
}

/**
 * What is left of a word's probability in the deletion test, for the first model.
 * @type {(report: Report) => SVGElement}
 */
export function explanationPlot({ models: [{ deletion }], blocked_cells: cells }) {
  const whole = deletion?.probability.value ?? 0;
  const bars = deletion
    ? [
        { label: "with every cell", value: whole, grey: true },
        { label: `without ${cells} random cells`, value: whole - deletion.random.value, grey: true },
        { label: `without its top ${cells} cells`, value: whole - deletion.attended.value },
      ]
    : [];
  return barPlot("A word’s mean probability", bars, (value) => `${(100 * value).toFixed(1)}%`);
}

/** @type {(report: Report) => Content} */
export function lambdaCharts(report) {
  const [series, main] = [lambdaSeries(report), mainDataSet(report)];
  /** @type {(title: string, term: Term, read: (model: ModelScores) => Estimate | undefined, rules?: (Estimate & {label: string})[]) => Content} */
  const chart = (title, term, read, rules) =>
    series.every(read) &&
    card(
      explained(term, title),
      linePlot(
        title,
        "λ (evenly spaced)",
        series.map((model) => model.lam ?? 0),
        [{ colour: SERIES_COLOURS[0], points: series.flatMap((model) => read(model) ?? []) }],
        rules,
      ),
    );
  const controls = Object.entries(report.controls).flatMap(([label, boxes]) =>
    boxes ? { label: label === "uniform" ? "even map" : label, value: 100 * boxes.correctness.value } : [],
  );
  return (
    series.length > 1 &&
    el(
      "section",
      el("h2", "What λ does"),
      el(
        "div.columns",
        chart(`CIDEr on ${dataSetName(main)}`, SCORE_TERMS.cider, (model) => model.captions?.[main]?.cider),
        chart("Half region, % of the photo", SCORE_TERMS.region, (model) => inPercent(model.region), [
          { label: "even map", value: 50 },
        ]) ||
          chart("Entropy of a map, in nats", TERMS.entropy, (model) => model.entropy, [
            { label: "even map", value: Math.log(196) },
          ]),
        chart("Penalty over its floor", TERMS.floor, (model) => model.penalty),
        chart(
          "Attention correctness, %",
          SCORE_TERMS.correctness,
          (model) => inPercent(model.boxes?.correctness),
          controls,
        ),
      ),
    )
  );
}

/** @type {(report: Report) => Content} */
export function trainingCurves(report) {
  const models = report.models.filter((model) => model.training?.curve?.length);
  if (models.length === 0) return null;
  const curves = models.map((model) => placedCurve(model, models));
  const epochs = range(Math.max(...curves.flat().map(({ epoch }) => epoch))).map((index) => index + 1);
  /** @param {number} index */
  const colour = (index) => SERIES_COLOURS[index % SERIES_COLOURS.length];
  /** @type {(title: string, term: Term, key: "train_loss" | "val_cider") => Content} */
  const chart = (title, term, key) => {
    const series = curves.map((curve, index) => ({
      colour: colour(index),
      points: curve.flatMap(({ epoch, [key]: value }) => (value == null ? [] : { value, at: epoch - 1 })),
    }));
    return (
      series.some(({ points }) => points.length) &&
      card(explained(term, title), linePlot(title, "epoch", epochs, series))
    );
  };
  const series = models.filter((model) => report.lineup.lambdas.includes(model.name));
  const together = sharedEpochs(series);
  return el(
    "section",
    el("h2", "Training"),
    el(
      "div.columns",
      chart("Training loss, nats per word", SCORE_TERMS.loss, "train_loss"),
      chart("Validation CIDEr, with greedy search", SCORE_TERMS.cider, "val_cider"),
      card(
        "Models",
        el(
          "div.row.keys",
          models.map((model, index) => swatch(colour(index), modelTitle(report.lineup, model.name))),
        ),
        series.length > 1 &&
          el(
            "p",
            `${series.map(({ name }) => name).join(", ")} differ only in λ.`,
            together > 0 &&
              ` They share their first ${together === 1 ? "epoch" : `${together} epochs`}, before the penalty starts, so their curves coincide there.`,
          ),
        models.map(
          ({ name, training }) =>
            training?.started_from &&
            el(
              "p",
              el("b", name),
              ` began with the weights of ${training.started_from.name}, and trained on from there.`,
            ),
        ),
      ),
    ),
  );
}
