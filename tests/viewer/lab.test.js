import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { createDownloads } from "../../viz_app/static/backends/browser/downloads.js";
import { percent } from "../../viz_app/static/core/wording.js";
import { findNoun } from "../../viz_app/static/views/lab/camera/index.js";
import { workedSoftmax } from "../../viz_app/static/views/lab/diagram/stages.js";
import { doubt } from "../../viz_app/static/views/lab/follow/index.js";
import { nounInRegion } from "../../viz_app/static/views/lab/steer/painting.js";
import {
  followBefore,
  RESULTS,
  resultStep,
  roundingNote,
  shownResults,
  titleOf,
  verdictOf,
} from "../../viz_app/static/views/lab/steer/results.js";
import { describeReach } from "../../viz_app/static/views/lab/transformer/encoder.js";
import { judge } from "../../viz_app/static/views/lab/whatif/index.js";
import { testApp, trace } from "./fixtures.js";

const saying = (sentence) => trace("soft-0", sentence);
const withoutAttention = (sentence) => ({ ...saying(sentence), model: { name: "none", attention: "none" } });
const showing = (own, more) => ({ ...testApp().app.state, scene: { own: [own] }, step: 1, painted: [0], ...more });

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
  app.scope(() => followBefore(app));
  app.set({ model: "hard" });
  assert.deepEqual([app.state.step, app.state.steerFrom], [2, 5]);
});

test("the model without attention is never said to look", () => {
  const none = withoutAttention("a cat on a bed");
  none.alternatives[4].push(["couch", 0.2]);
  const titles = [false, true].flatMap((only) => RESULTS.map((result) => titleOf(result, showing(none, { only }))));
  const findings = ["", "couch", "zebra"].map((noun) => findNoun(none, { noun, nth: 1 }).finding);
  assert.doesNotMatch([...titles, ...findings].join(), /look/);
});

test("painting lights the noun whose map lies in the region", () => {
  const caption = saying("a laptop and a cup");
  caption.alpha[1][0][0] = caption.alpha[3][13][13] = 0.6;
  caption.alpha[4][13][13] = 0.5;
  caption.alpha[1][7][7] = caption.alpha[4][7][7] = 0;
  const lit = (...region) => nounInRegion(showing(caption, { step: 2 }), region);
  assert.deepEqual([lit(0, 1), lit(194, 195), lit(105)], [1, 4, 2]);
  const alone = saying("a mug against a wall");
  assert.equal(resultStep(showing(caption, { step: 4, only: true }), RESULTS[0], alone), 1);
});

test("a verdict quotes the word as the result says it", () => {
  const state = showing(saying("two cats on a bed"), { step: 1 });
  assert.equal(verdictOf(state, RESULTS[0], saying("a cat on a bed")).text, "Still says “cat”");
});

test("hiding is compared with a caption from the same encoder", () => {
  const hide = { before: saying("a kitten on a bed"), after: saying("a kitten on a rug") };
  const state = showing(saying("a cat on a bed"), { hide });
  const gone = (step) => verdictOf({ ...state, step }, RESULTS[1], hide.after).gone;
  assert.deepEqual([gone(1), gone(4)], [false, true]);
  assert.match(roundingNote(state), /“a kitten on a bed”/);
});

test("Steer has nothing to save while a result is missing", () => {
  const caption = saying("a cat");
  const state = showing(caption, { steer: { after: caption, control: caption } });
  assert.deepEqual([shownResults(state), shownResults({ ...state, hiding: false }).length], [null, 2]);
});

test("Follow doubts the least likely name of a thing, as well as the least likely word", () => {
  const followed = trace("soft-0", "this is a photo of a cat", { sentence: "This is a photo of a cat" });
  followed.log_prob = [-2, -1, -1, -9, -1, -1, -5, -1];
  assert.doesNotMatch(doubt(followed), /“cat”/, "the model would have said “cat” itself");
  followed.alternatives[6] = [["dog", 0.9]];
  assert.match(doubt(followed), /doubts “photo” most.*doubts “cat” most \(0.7%\). It expected “dog”/);
});

test("a thing is said to leak only where a cell reads from afar", () => {
  const reach = (far, token) =>
    describeReach({ map: [196 * (1 - far), ...Array(194).fill(0), 196 * far], token }, 0)[1];
  assert.match(reach(0.6, 0.3), /how a thing leaks/);
  for (const little of [reach(0.0005, 0), reach(0.6, 0.99)]) assert.match(little, /Little leaks/);
});

test("a download that stalls fails, and can be tried again", async (t) => {
  const file = gzipSync("weights");
  let stalls = true;
  const server = createServer((_, response) => (stalls ? response.write(file.subarray(0, 9)) : response.end(file)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const download = createDownloads(`http://127.0.0.1:${server.address().port}/`, [], () => {});
  const stalled = download({ path: "encoder" });
  await once(server, "request");
  t.mock.timers.tick(30_000);
  await assert.rejects(stalled, /nothing arrived for 30 seconds.*try again/);
  stalls = false;
  assert.equal(new TextDecoder().decode(await download({ path: "encoder" })), "weights");
});
