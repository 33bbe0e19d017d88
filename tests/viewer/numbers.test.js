import assert from "node:assert/strict";
import { test } from "node:test";
import {
  explanationFinding,
  lambdaFinding,
  lookingFinding,
  placedCurve,
  sharedEpochs,
} from "../../viz_app/static/core/findings.js";
import { drawCells, histogramOf, totalVariation } from "../../viz_app/static/core/maps.js";
import { range } from "../../viz_app/static/core/numbers.js";
import { contours, halfOutline, halfRegion } from "../../viz_app/static/core/outline.js";
import { fileName } from "../../viz_app/static/core/wording.js";

const mapOf = (shares) => range(196).map((cell) => 196 * (shares[cell] ?? 0));
const near = (value, margin = 0.01) => ({ value, low: value - margin, high: value + margin });

test("the half region is the fewest cells that hold half, and a flat map has none that stand out", () => {
  assert.deepEqual(halfRegion(mapOf({ 5: 0.3, 9: 0.25, 20: 0.24, 90: 0.21 })), { cells: [5, 9], share: 2 / 196 });
  const flat = halfRegion(Array(196).fill(1));
  assert.deepEqual([flat.cells.length, flat.share], [196, 0.5]);
});

test("each part of the region gets one loop round its own cell, in a corner too", () => {
  const centres = halfOutline(mapOf({ 0: 0.3, 100: 0.3, 50: 0.2, 150: 0.2 })).map((loop) =>
    [0, 1].map((axis) => Math.floor((14 * loop.reduce((total, point) => total + point[axis], 0)) / loop.length)),
  );
  assert.deepEqual(centres, [
    [0, 0],
    [2, 7],
  ]);
  assert.equal(contours([1, 1, 1, 1, 0, 1, 1, 1, 1], 0.5).length, 2, "a hole has its own");
});

test("more draws keep the earlier ones, and approach the map", () => {
  const map = mapOf({ 3: 0.7, 195: 0.3 });
  assert.deepEqual(drawCells(map, 50, 1).slice(0, 5), drawCells(map, 5, 1));
  assert.ok(totalVariation(histogramOf(drawCells(map, 5000, 1), 196), map) < 0.03);
});

test("each finding turns with its numbers", () => {
  const looking = (value) =>
    lookingFinding({
      models: [{ boxes: { correctness: near(value) }, another_photo: { correctness: near(0.4) } }],
      controls: { uniform: { correctness: near(0.3) }, centre: { correctness: near(0.35) } },
    }).answer;
  assert.equal(looking(0.6), "It looks at what it names.");
  assert.match(looking(0.41), /no more than a control/);

  const lambda = (cider, entropy) =>
    lambdaFinding({
      lineup: { lambdas: ["a", "b"] },
      models: [
        ["a", 0, 70, 4],
        ["b", 1, cider, entropy],
      ].map(([name, lam, score, spread]) => ({
        name,
        lam,
        entropy: near(spread),
        captions: { set: { cider: near(score, 2) } },
      })),
    }).answer;
  assert.match(lambda(80, 5), /spreads attention, and improves captions at λ = 1/);
  assert.match(lambda(60, 3), /narrows attention, and harms/);
  assert.match(lambda(71, 4), /as they were, and does not clearly/);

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

test("a file's name keeps letters of any script and nothing that a path could use", () => {
  assert.equal(fileName(["../kätzchen <b>", false, "soft-0.3"], "png"), "kätzchen-b_soft-0.3.png");
});
