import assert from "node:assert/strict";
import { test } from "node:test";
import {
  attentionFinding,
  attentionGains,
  explanationFinding,
  lambdaFinding,
  lookingFinding,
  placedCurve,
  sharedEpochs,
} from "../../viz_app/static/core/findings.js";

const near = (value, margin = 0.01) => ({ value, low: value - margin, high: value + margin });

/** A report in which attention adds this much to CIDEr, to naming and to invented objects. */
function gaining(cider, named, invented) {
  const scores = (cider, named, invented, margin) => ({
    captions: { coco: { cider: near(cider, 100 * margin), invented: near(invented, margin) } },
    naming: { objects: near(named, margin) },
  });
  return {
    models: [
      { name: "soft", ...scores(100 + cider, 0.6 + named, 0.2 + invented, 0.1) },
      { name: "none", ...scores(100, 0.6, 0.2, 0.1) },
    ],
    attention_gain: { soft: "soft", none: "none", ...scores(cider, named, invented, 0.02) },
  };
}

test("what attention buys is judged by the paired differences, and a small gain is called small", () => {
  const answer = (...gains) => attentionFinding(gaining(...gains)).answer;
  assert.equal(answer(15, 0.2, -0.05), "Attention makes captions better.");
  assert.equal(answer(3, 0.03, -0.05), "Attention makes captions a little better.");
  assert.match(answer(3, 0.01, 0), /a little better, clearly so on 1 of 3 measures/);
  assert.match(answer(1, 0.01, -0.01), /no clear difference/);
  assert.match(answer(-5, 0, 0), /worse with attention/);
  const mixed = attentionFinding(gaining(15, 0.01, 0.05));
  assert.match(mixed.answer, /harms on others/);
  assert.match(mixed.detail, /object: \+1.0 points \(−1.0 to \+3.0\).*COCO: \+15.0 \(\+13.0 to \+17.0\).*Invents/);
});

test("without both models there is no such finding", () => {
  const report = gaining(15, 0.2, 0);
  for (const lacking of [null, { models: report.models }, { ...report, models: report.models.slice(1) }])
    assert.deepEqual([attentionFinding(lacking), attentionGains(lacking)], [null, []]);
});

test("each finding turns with its numbers", () => {
  const looking = (value) =>
    lookingFinding({
      models: [{ boxes: { correctness: near(value) }, another_photo: { correctness: near(0.4) } }],
      controls: { uniform: { correctness: near(0.3) }, centre: { correctness: near(0.35) } },
    }).answer;
  assert.equal(looking(0.6), "It looks at what it names.");
  assert.match(looking(0.41), /no more than a control/);

  const lambda = (cider, region) =>
    lambdaFinding({
      lineup: { lambdas: ["a", "b"] },
      models: [
        ["a", 0, 70, 0.2],
        ["b", 1, cider, region],
      ].map(([name, lam, score, spread]) => ({
        name,
        lam,
        region: near(spread),
        captions: { set: { cider: near(score, 2) } },
      })),
    }).answer;
  assert.match(lambda(80, 0.3), /spreads attention, and improves captions at λ = 1/);
  assert.match(lambda(60, 0.1), /narrows attention, and harms/);
  assert.match(lambda(71, 0.2), /as they were, and does not clearly/);

  const explanation = (fall) =>
    explanationFinding({ models: [{ deletion: { probability: near(0.5), attended: near(fall), random: near(0) } }] })
      .answer;
  assert.deepEqual(
    [0.01, 0.05, 0.4].map((fall) => explanation(fall).match(/chance|in part|most/)[0]),
    ["chance", "in part", "most"],
  );
});

test("a continued model's curve starts at the epoch whose weights it took", () => {
  const curve = (...losses) => losses.map((train_loss, index) => ({ epoch: index + 1, train_loss }));
  const soft = { weights: "s", training: { curve: curve(4, 3, 2), best_epoch: 3 } };
  const hard = { weights: "h", training: { curve: curve(2.5, 2.2), started_from: { weights: "s" } } };
  assert.deepEqual(
    placedCurve(hard, [soft, hard]).map(({ epoch, train_loss }) => [epoch, train_loss]),
    [
      [3, 2],
      [4, 2.5],
      [5, 2.2],
    ],
  );
  assert.deepEqual(placedCurve(hard, [hard]), hard.training.curve);
  assert.equal(sharedEpochs([soft, { training: { curve: curve(4, 3, 2.1) } }]), 2);
});
