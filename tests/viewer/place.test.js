// A word is kept by its meaning, and the first screen moves from the photo through the words to the summary.

import assert from "node:assert/strict";
import { test } from "node:test";
import { choosingModel, ownTrace } from "../../viz_app/static/core/traces.js";
import { findWord, sameWord } from "../../viz_app/static/core/words.js";
import { playback } from "../../viz_app/static/widgets/keys.js";
import { scene, settled, testApp, trace } from "./fixtures.js";

const said = (sentence) => ({ words: sentence.split(" ") });
const chosen = ({ state }) => ownTrace(state).words[state.step];

test("the same word is found in another caption, or else its first noun", () => {
  for (const [from, step, to, expected] of [
    ["a cat on a bed", 1, "a white cat on a bed", 2],
    ["a cat on a bed", 3, "a white cat on a bed", 4],
    ["a cat on a bed", 4, "a small white dog", 3],
    ["a bench and a puppy", 4, "two benches and two puppies", 4],
    ["a cat and two cats", 4, "a cat beside cats", 3],
    ["a cat", 0, "grass as seen", 0],
  ])
    assert.equal(sameWord(said(from), step, said(to)), expected, `${from} → ${to}`);
});

test("a typed word is found however it is typed", () => {
  const found = ["cats", "the cat", "cat.", " Cat ", "white", "dog", ""].map((text) =>
    findWord(said("the white cat"), text),
  );
  assert.deepEqual(found, [2, 2, 2, 2, 1, -1, -1]);
});

test("the word stays through a change of model, of view and of beam", async () => {
  const { app, asked } = testApp({ captions: { hard: "a small white cat sits" } });
  await app.showScreen({ word: "sits" });
  app.set(choosingModel(app.state, "hard"));
  assert.equal(chosen(app), "sits");
  app.goTo("soft-hard");
  assert.equal(app.state.step, 2);
  app.goTo("explore");
  const searching = app.setBeam(5);
  await settled();
  asked.at(-1).resolve(scene("cat", { beam: 5 }, { hard: "a kitten sits" }));
  await searching;
  assert.deepEqual([chosen(app), app.state.playing], ["sits", false]);
});

test("a caption that lacks the chosen word does not lose it", async () => {
  const { app } = testApp({ captions: { hard: "two horses" } });
  await app.showScreen({ word: "sits" });
  const through = (model) => {
    app.set(choosingModel(app.state, model));
    return chosen(app);
  };
  assert.deepEqual(["hard", "soft-0", "hard"].map(through), ["horses", "sits", "horses"]);
  app.set({ step: 1 });
  assert.equal(through("soft-0"), "cat");
});

test("a link's word is of the caption that it waits for", async () => {
  const { app } = testApp();
  let answer;
  const late = { name: "late", traceAt: (state) => state.answer ?? ownTrace(state) };
  app.views.push(late);
  app.run(
    "late",
    "Waiting",
    () => new Promise((resolve) => (answer = resolve)),
    (found) => app.set({ answer: found }),
  );
  await app.showScreen({ view: "late", word: "6" });
  assert.equal(app.screen().word, "6");
  answer(trace("soft-0", "a dog lies on a rug"));
  await settled();
  app.views.pop();
  assert.deepEqual([app.state.step, app.state.linkedWord], [5, null]);
});

test("it shows the photo, plays once and rests on the summary, which has an address", async (context) => {
  context.mock.timers.enable({ apis: ["setInterval"] });
  const { app } = testApp();
  await app.showScreen({});
  app.scope(() => playback(app));
  const seen = [app.state.overview];
  for (let turn = 0; turn < 5; turn++) {
    context.mock.timers.tick(850);
    seen.push(app.state.overview ?? chosen(app));
  }
  assert.deepEqual(seen, ["photo", "a", "cat", "sits", "<end>", "summary"]);
  const screen = app.screen();
  app.set({ playing: true });
  assert.deepEqual([screen.word, app.state.overview, app.state.step], ["all", null, 0]);
  await app.showScreen(screen);
  assert.deepEqual([app.state.overview, app.state.playing], ["summary", false]);
  app.goTo("soft-hard");
  assert.equal(app.screen().word, "2");
});
