import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { checksum } from "../../viz_app/static/core/checksum.js";
import {
  advanceLesson,
  awaitLessonResults,
  isViewHidden,
  lessonSteps,
  openLessonStep,
  showsAnswer,
} from "../../viz_app/static/core/lesson.js";
import { followLink, linkScreen } from "../../viz_app/static/core/links.js";
import {
  appended,
  lessonFile,
  newSteps,
  readLesson,
  setMyLesson,
  stepOnScreen,
} from "../../viz_app/static/core/mylesson.js";
import { track } from "../../viz_app/static/core/store.js";
import { file, MODELS, scene, settled, testApp, trace, upload } from "./fixtures.js";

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
  assert.deepEqual([app.state.lesson, app.state.revealed, isViewHidden(app.state)], [2, true, true]);
  asked[1].resolve(scene("cow"));
  asked[0].resolve(scene("dog"));
  await settled();
  assert.deepEqual([app.state.scene.name, app.state.samples, isViewHidden(app.state)], ["cow", 5, false]);
});

test("a step that failed keeps its answer back until it is tried again", async () => {
  const { app, asked } = await started();
  app.set({ guessFirst: false });
  advanceLesson(app, 1);
  asked[0].reject(new Error("No network."));
  await settled();
  assert.deepEqual([app.state.error, isViewHidden(app.state)], ["No network.", true]);
  app.state.retry();
  asked[1].resolve(scene("dog"));
  await settled();
  assert.deepEqual([app.state.error, app.state.view, isViewHidden(app.state)], [null, "lambda", false]);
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
      true,
    );
  app.scope(() => {
    awaitLessonResults(app);
    track(({ lessonLoaded }) => lessonLoaded && experiment());
  });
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

test("a link finds its step by id on any back end, or by its number", async () => {
  const named = [
    { id: "live", view: "explore", needs: ["hide"] },
    { id: "last", view: "lambda" },
  ];
  for (const [live, name] of [
    [true, "last"],
    [false, "last"],
    [true, "2"],
  ]) {
    const { app } = testApp({ lesson: named, live });
    await followLink(app, { lesson: name });
    assert.deepEqual([app.state.view, linkScreen(app).lesson], ["lambda", "last"]);
  }
});

const written = (step) => ({ example: "cat", title: "T", question: "Q", answer: "A", view: "explore", ...step });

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

test("a step knows its photo by content, and another of the same name never stands in for it", async () => {
  const first = testApp();
  await upload(first, "bus.jpg", "a red bus");
  const steps = readLesson(lessonFile(appended([], [stepOnScreen(first.app, [])])), "lesson.json");
  const card = async (id, content) => ({ id, file: id, checksum: await checksum(file(id, content)) });

  const made = testApp({ own: [await card("bus.jpg", "a green bus")] });
  const { app } = made;
  setMyLesson(app, steps);
  await upload(made, "bus.jpg", "a blue bus");
  assert.equal(await openLessonStep(app, 0), false);
  assert.match(app.state.error, /about bus.jpg, and this page does not have that photo/);
  await upload(made, "renamed.jpg", "a red bus");
  await app.showExample("cat");
  assert.deepEqual([await openLessonStep(app, 0), app.state.scene.name], [true, "renamed.jpg"]);

  const served = testApp({ own: [await card("bus.jpg", "a green bus"), await card("red.jpg", "a red bus")] });
  setMyLesson(served.app, steps);
  openLessonStep(served.app, 0);
  assert.deepEqual(served.asked[0].values, { example: "red.jpg" });

  for (const [name, reason] of [
    ["camera.jpg", /camera or the clipboard/],
    ["saved.json", /saved trace/],
  ]) {
    await upload(made, name);
    assert.throws(() => stepOnScreen(app, []), reason);
  }
});

test("opening a file adds the steps that are new, and what is no lesson is refused", () => {
  const { app } = testApp();
  const steps = appended([], [written(), written({ word: 2 })]);
  setMyLesson(app, steps.slice(0, 1));
  for (const text of [JSON.stringify(steps), lessonFile(steps)])
    assert.deepEqual(newSteps(app, text, "a.json"), steps.slice(1));
  assert.deepEqual(readLesson('[{"question": 5, "controls": "draw"}]', "a.json"), [
    { view: "explore", example: "pets", title: "Step 1", question: "5", answer: "", controls: ["draw"] },
  ]);
  for (const [content, reason] of [
    [[null], /not a lesson/],
    [{ format: "sat-lesson", version: 3, steps }, /newer format/],
    [{ format: "sat-trace", version: 1 }, /not a lesson/],
  ])
    assert.throws(() => newSteps(app, JSON.stringify(content), "a.json"), reason);
});

test("a lesson of version 1 opens whole", () => {
  const [old, now] = [1, 2].map((version) =>
    readLesson(readFileSync(new URL(`lesson-${version}.json`, import.meta.url), "utf8"), "lesson.json"),
  );
  assert.deepEqual(old, now);
});

test("a step that plays starts from the bare photo", async () => {
  const { app } = testApp({ lesson: [written({ play: true }), written()] });
  await openLessonStep(app, 0);
  assert.deepEqual([app.state.playing, app.state.overview], [true, "photo"]);
  await openLessonStep(app, 1);
  assert.equal(app.state.playing, false);
});
