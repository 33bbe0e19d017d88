import assert from "node:assert/strict";
import { test } from "node:test";
import {
  advanceLesson,
  awaitLessonResults,
  isVeiled,
  lessonSteps,
  openLessonStep,
  showsAnswer,
} from "../../viz_app/static/core/lesson.js";
import { followLink, linkScreen } from "../../viz_app/static/core/links.js";
import {
  appended,
  findUploadAgain,
  lessonFile,
  newSteps,
  readLesson,
  setMyLesson,
  stepOnScreen,
} from "../../viz_app/static/core/mylesson.js";
import { MODELS, scene, settled, testApp, trace } from "./fixtures.js";

const lesson = [
  { view: "explore", example: "cat", word: 2 },
  { view: "lambda", example: "dog" },
  { view: "soft-hard", example: "cow", samples: 5 },
  { view: "explore", example: "cat", sentence: "a dog" },
];

async function started() {
  const made = testApp({ lesson });
  await openLessonStep(made.app, 0);
  return made;
}

test("presses made while a step loads all count, and a late step is dropped", async () => {
  const { app, asked } = await started();
  for (let press = 0; press < 5; press++) advanceLesson(app, 1);
  assert.deepEqual([app.state.lesson, app.state.revealed, isVeiled(app.state)], [2, true, true]);
  asked[1].resolve(scene("cow"));
  asked[0].resolve(scene("dog"));
  await settled();
  assert.deepEqual([app.state.scene.name, app.state.samples, isVeiled(app.state)], ["cow", 5, false]);
});

test("a step that failed keeps its answer back until it is tried again", async () => {
  const { app, asked } = await started();
  app.set({ guessFirst: false });
  advanceLesson(app, 1);
  asked[0].reject(new Error("No network."));
  await settled();
  assert.deepEqual([app.state.error, isVeiled(app.state)], ["No network.", true]);
  app.state.retry();
  asked[1].resolve(scene("dog"));
  await settled();
  assert.deepEqual([app.state.error, app.state.view, isVeiled(app.state)], [null, "lambda", false]);
});

test("a late step does not pull the visitor out of another tab, and the place is kept", async () => {
  const { app, asked } = await started();
  openLessonStep(app, 1);
  app.goTo("soft-hard");
  asked[0].resolve(scene("dog"));
  await settled();
  const { view, lesson: step, lessonPlace, example } = app.state;
  assert.deepEqual([view, step, lessonPlace, example], ["soft-hard", null, 1, "cat"]);
});

test("the lecturer's look stays", async () => {
  const { app } = await started();
  app.set({ smooth: false, opacity: 0.5 });
  await openLessonStep(app, 0);
  assert.deepEqual([app.state.smooth, app.state.opacity, app.state.step], [false, 0.5, 1]);
});

test("without a model, the steps that need one are left out", () => {
  assert.deepEqual(lessonSteps(testApp({ lesson, live: false }).app), lesson.slice(0, 3));
});

test("the answer waits for the step's experiment, stays back when that fails, and then stays put", async () => {
  const { app, asked } = testApp({ lesson });
  const experiment = () =>
    app.run(
      "experiment",
      "Trying",
      (ask) => ask("experiment", {}),
      () => {},
    );
  awaitLessonResults(app, app.scope());
  app.scope().watch(
    (state) => [state.lessonLoaded],
    (loaded) => loaded && experiment(),
  );
  app.set({ guessFirst: false });
  const shown = [];
  for (const event of [
    () => openLessonStep(app, 0),
    () => asked[0].reject(new Error("No network.")),
    () => app.fail(null),
    experiment,
    () => asked[1].resolve({}),
    experiment,
  ]) {
    event();
    await settled();
    shown.push(showsAnswer(app.state));
  }
  assert.deepEqual(shown, [false, false, false, false, true, true]);
});

test("a link finds its step by id on any back end, and an old number keeps its subject", async () => {
  const named = [
    { id: "live", view: "explore", needs: ["hide"] },
    { id: "new", view: "explore" },
    { id: "old", formerly: 1, view: "lambda" },
  ];
  for (const live of [true, false]) {
    for (const name of ["old", "1"]) {
      const { app } = testApp({ lesson: named, live });
      await followLink(app, { lesson: name });
      assert.deepEqual([app.state.lesson, app.state.view, linkScreen(app).lesson], [live ? 2 : 1, "lambda", "old"]);
    }
  }
});

const written = (step) => ({ title: "T", question: "Q", answer: "A", view: "explore", ...step });

async function upload(app, asked, name) {
  const shown = app.showFile({ name, text: async () => "" });
  await settled();
  asked.at(-1).resolve(scene(name));
  await shown;
}

test("a step taken from the screen brings that screen back, whatever came before it", async () => {
  const { app } = testApp({ lesson });
  await app.showScreen({ example: "cat", view: "soft-hard", samples: "5", word: "3" });
  const before = app.screen();
  setMyLesson(app, readLesson(lessonFile(appended([], [stepOnScreen(app, [])])), "lesson.json"));
  await app.showScreen({ view: "lambda", colours: "spotlight", smooth: "false" });
  await followLink(app, { lesson: "my-soft-hard" });
  assert.deepEqual([app.screen(), linkScreen(app).lesson], [before, "my-soft-hard"]);
});

test("a step names its word by its text unless that is said twice, and only a sentence that it shows", async () => {
  const { app } = testApp();
  const taken = [];
  for (const [view, word] of [
    ["explore", "2"],
    ["lambda", "2"],
    ["lambda", "3"],
  ]) {
    await app.showScreen({ view });
    app.set({ followed: MODELS.map((name) => trace(name, "a dog a", { sentence: "A dog, a" })) });
    app.set({ step: word - 1, playing: false, overview: null });
    const step = stepOnScreen(app, []);
    taken.push([step.word, step.sentence]);
  }
  assert.deepEqual(taken, [
    ["cat", undefined],
    ["dog", "A dog, a"],
    ["3", "A dog, a"],
  ]);
});

test("the page's lesson and the visitor's do not run into each other", async () => {
  const { app } = testApp({ lesson: lesson.slice(0, 1) });
  setMyLesson(app, appended([], [written(), written()]));
  app.set({ guessFirst: false });
  const places = [];
  for (const [start, direction] of [
    [0, 1],
    [1, -1],
    [1, 1],
  ]) {
    await openLessonStep(app, start);
    advanceLesson(app, direction);
    places.push(app.state.lesson);
  }
  setMyLesson(app, []);
  assert.deepEqual([places, app.state.lesson, app.state.lessonPlace], [[0, 1, 2], null, 0]);
});

test("a step on an upload names its file, and no other photo ever stands in for it", async () => {
  const first = testApp();
  await first.app.showScreen({});
  await upload(first.app, first.asked, "My cat.JPG");
  const [saved] = readLesson(lessonFile([stepOnScreen(first.app, [])]), "lesson.json");
  assert.deepEqual([saved.example, "photo" in saved], ["My cat.JPG", false]);

  const { app, asked } = testApp();
  await app.showScreen({});
  setMyLesson(app, appended([], [saved]));
  assert.equal(await openLessonStep(app, 0), false);
  assert.match(app.state.error, /about My cat.JPG, which this page does not hold/);
  await upload(app, asked, "My cat.JPG");
  findUploadAgain(app);
  await app.showExample("cat");
  assert.deepEqual([await openLessonStep(app, 0), app.state.scene.name], [true, "My cat.JPG"]);

  for (const [name, reason] of [
    ["camera.jpg", /camera or the clipboard/],
    ["saved.json", /saved trace/],
  ]) {
    await upload(app, asked, name);
    assert.throws(() => stepOnScreen(app, []), reason);
  }
});

test("opening a file adds the steps that are new, and a mistake is named with its step and key", () => {
  const { app } = testApp();
  const steps = appended([], [written(), written({ word: 2 })]);
  setMyLesson(app, steps.slice(0, 1));
  for (const text of [JSON.stringify(steps), lessonFile(steps)])
    assert.deepEqual(newSteps(app, text, "a.json"), steps.slice(1));
  for (const [content, reason] of [
    [[written(), { question: "Q" }], /a.json, step 2: it has no "answer"/],
    [[written({ view: "explorer" })], /step 1: there is no "view" named explorer/],
    [[written({ word: [1] })], /step 1: "word" must be/],
    [[written({ controls: "samples" })], /step 1: "controls" must be a list/],
    [[null], /step 1: it is not a record/],
    [{ format: "sat-lesson", version: 2, steps }, /newer format/],
    [{ format: "sat-trace", version: 1 }, /not a lesson/],
  ])
    assert.throws(() => newSteps(app, JSON.stringify(content), "a.json"), reason);
});

test("a step that plays starts from the bare photo", async () => {
  const { app } = testApp({ lesson: [written({ play: true }), written()] });
  await openLessonStep(app, 0);
  assert.deepEqual([app.state.playing, app.state.overview], [true, "photo"]);
  await openLessonStep(app, 1);
  assert.equal(app.state.playing, false);
});
