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
import { scene, settled, testApp } from "./fixtures.js";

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
