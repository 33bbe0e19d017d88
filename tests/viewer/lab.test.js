import assert from "node:assert/strict";
import { test } from "node:test";
import { subjectStep } from "../../viz_app/static/views/lab/subject.js";
import { judge } from "../../viz_app/static/views/lab/whatif/averages.js";

test("an experiment opens on the caption's first noun", () => {
  for (const [text, noun] of [
    ["a black and white cat laying on a carpet", "cat"],
    ["a close up of a cup of coffee", "cup"],
    ["a group of giraffes standing in a field", "giraffes"],
    ["a smiling young woman", "woman"],
    ["a red bed", "bed"],
  ]) {
    const words = [...text.split(" "), "<end>"];
    assert.equal(words[subjectStep({ words, beta: words.map(() => 0.5) })], noun);
  }
  assert.equal(subjectStep({ words: ["a", "red", "<end>"], beta: [0.2, 0.7, 0.1] }), 1);
});

test("soft attention is called close to hard only if they also prefer the same word", () => {
  const verdict = (mixture, soft) =>
    judge({ words: ["cat", "dog"], mixture, soft, distances: { "mixture-soft": Math.abs(mixture[0] - soft[0]) } });
  assert.equal(verdict([0.86, 0.14], [0.9, 0.1]).verdict, "Here, closely.");
  assert.equal(verdict([0.48, 0.52], [0.52, 0.48]).verdict, "Here, roughly.");
  assert.match(verdict([0.48, 0.52], [0.52, 0.48]).reason, /Soft prefers “cat” and hard “dog”, and 4.0%/);
  assert.equal(verdict([0.55, 0.45], [0.95, 0.05]).verdict, "Not here.");
});
