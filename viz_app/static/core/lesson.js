// Moving through the lesson. A press changes the step at once and its picture follows, so no press is lost.

import { asScreen } from "./screen.js";
import { wholeNumber } from "./settings.js";

/** @import { App, Scope } from "./contracts.js" */
/** @import { State } from "./state.js" */
/** @import { LessonStep, Screen } from "./types.js" */

/**
 * Without a live model, the steps that need one are left out.
 * @type {(app: App) => LessonStep[]}
 */
export const lessonSteps = (app) =>
  (app.data.lesson ?? []).filter((step) =>
    [...(app.viewNamed(step.view).needs ?? []), ...(step.needs ?? []), ...(step.sentence ? ["follow"] : [])].every(
      app.backend.can,
    ),
  );

/**
 * The step that a link names, or -1. A link gives its id, because its number depends on what the back end can do.
 * Links to the eight-step lesson gave numbers, and `formerly` keeps those on their subject.
 * @type {(app: App, name: string | undefined) => number}
 */
export function stepNamed(app, name) {
  const steps = lessonSteps(app);
  const number = wholeNumber(name, 1, Infinity);
  if (number === undefined) return name ? steps.findIndex(({ id }) => id === name) : -1;
  const moved = steps.findIndex(({ formerly }) => formerly === number);
  return moved >= 0 ? moved : number <= steps.length ? number - 1 : -1;
}

/** @type {(state: State) => boolean} */
export const isGuessing = (state) => state.lesson !== null && state.guessFirst && !state.revealed;

/**
 * Whether the view and the answer are held back: for the class to guess, or because the step has not loaded.
 * @type {(state: State) => boolean}
 */
export const isVeiled = (state) => isGuessing(state) || (state.lesson !== null && !state.lessonLoaded);

/**
 * The lecturer's look stays. `screen` takes the place of the step's own, for a link made after changing it.
 * @type {(app: App, index: number, screen?: Screen) => Promise<boolean>}
 */
export function openLessonStep(app, index, screen) {
  const { id, formerly, needs, title, question, answer, controls, ...described } = lessonSteps(app)[index];
  app.fail(null);
  app.set({ lesson: index, lessonPlace: index, lessonLoaded: false, revealed: false, playing: false });
  return app.showScreen(screen ?? asScreen(described), () => ({ lessonLoaded: true, playing: false }));
}

/**
 * An experiment's result arrives after its view. This sets `lessonAnswered` once it has, and never after a failure.
 * It then stays set, so that the answer does not flicker while the lecturer tries things.
 * @type {(app: App, scope: Scope) => void}
 */
export function awaitLessonResults(app, scope) {
  /** @type {(state: State) => boolean} */
  const isWaiting = (state) => Object.values(state.status).some(Boolean);
  let failed = false;
  scope.watch(
    (state) => [state.lesson, state.lessonLoaded, isWaiting(state), state.error],
    (_lesson, loaded, waiting, error) => {
      if (!loaded) app.set({ lessonAnswered: false });
      failed = Boolean(error) || (failed && !waiting);
      // The view asks its questions later in this same change.
      queueMicrotask(() => {
        const { state } = app;
        const arrived = state.lesson !== null && state.lessonLoaded && !failed && !isWaiting(state);
        if (arrived && state.view === lessonSteps(app)[state.lessonPlace].view) app.set({ lessonAnswered: true });
      });
    },
  );
}

/** @type {(state: State) => boolean} */
export const showsAnswer = (state) => !isVeiled(state) && state.lessonAnswered;

/**
 * What a presenter's clicker does: reveal, then go on.
 * @type {(app: App, direction: number) => void}
 */
export function advanceLesson(app, direction) {
  const next = (app.state.lesson ?? 0) + direction;
  if (direction > 0 && isGuessing(app.state)) app.set({ revealed: true });
  else if (next >= 0 && next < lessonSteps(app).length) openLessonStep(app, next);
}
