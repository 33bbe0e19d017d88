import assert from "node:assert/strict";
import { test } from "node:test";
import { percent } from "../../viz_app/static/core/wording.js";
import { findNoun } from "../../viz_app/static/views/lab/camera/noun.js";
import { workedSoftmax } from "../../viz_app/static/views/lab/diagram/stages.js";
import { followBefore } from "../../viz_app/static/views/lab/steer/asking.js";
import { judge } from "../../viz_app/static/views/lab/whatif/averages.js";
import { picturedSteps, verdictOf } from "../../viz_app/static/views/why/telling.js";
import { testApp, trace } from "./fixtures.js";

const saying = (sentence) => trace("soft-0", sentence);

test("soft attention is called close to hard only if they also prefer the same word", () => {
  const verdict = (mixture, soft) =>
    judge(
      { words: ["cat", "dog"], mixture, soft, distances: { "mixture-soft": Math.abs(mixture[0] - soft[0]) } },
      saying("a cat"),
    );
  assert.equal(verdict([0.86, 0.14], [0.9, 0.1]).verdict, "Here, closely.");
  assert.equal(verdict([0.48, 0.52], [0.52, 0.48]).verdict, "Here, roughly.");
  assert.match(verdict([0.48, 0.52], [0.52, 0.48]).reason, /Soft prefers “cat” and hard “dog”, and 4.0%/);
  assert.equal(verdict([0.55, 0.45], [0.95, 0.05]).verdict, "Not here.");
});

test("the worked softmax has small numbers that give the weight beside them", () => {
  for (let alpha = 0.0011; alpha < 0.3; alpha *= 1.013) {
    const [power, total] = workedSoftmax(alpha, 0.3).map(Number);
    assert.ok(power <= 1 && total <= 196);
    assert.equal(percent(power / total), percent(alpha));
  }
});

test("the camera keeps a word by its meaning", () => {
  const frame = saying("a cat on a bed");
  frame.alternatives[4].push(["couch", 0.2]);
  const step = (noun, nth = 1) => findNoun(frame, { noun, nth }).step;
  assert.deepEqual(
    ["cats", "the cat", "cat.", "", "the couches", "zebra"].map((noun) => step(noun)),
    [1, 1, 1, 1, 4, null],
  );
  assert.deepEqual(
    [1, 2, 3].map((nth) => step("a", nth)),
    [0, 3, 3],
  );
});

test("another model is steered from the same word, and judged on the same noun", async () => {
  const { app } = testApp();
  app.data.scenes.cat.own = [saying("a cat on a bed"), trace("soft-1"), trace("hard", "a white cat sitting on a bed")];
  await app.showScreen({ example: "cat", view: "steer", from: "3", word: "cat" });
  followBefore(app, app.scope());
  app.set({ model: "hard" });
  assert.deepEqual([app.state.step, app.state.steerFrom], [2, 5]);
});

test("Why attention? claims a gain only where the two name different things", () => {
  const verdict = (none, soft) => verdictOf(saying(none), saying(soft));
  assert.match(verdict("a cat on a bed", "a cat on a bed"), /the same caption/);
  assert.match(verdict("two cats on a bed", "a black cat sitting on a bed"), /the same things/);
  assert.match(
    verdict("a cat on a bed", "a cat and a dog"),
    /^Only with attention: “dog”. Only without attention: “bed”./,
  );
  assert.deepEqual(
    [1, 4, 3].map((step) => picturedSteps(saying("a cat and a dog"), step)),
    [
      [1, 4],
      [1, 4],
      [1, 3],
    ],
  );
});
