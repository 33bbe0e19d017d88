// Moving through the lesson. A press changes the step at once and its picture follows, so no press is lost.

import { asScreen } from "./screen.js";

/** @import { App } from "./contracts.js" */
/** @import { State } from "./state.js" */
/** @import { LessonStep, Screen } from "./types.js" */

/**
 * Without a live model, the steps that need one are left out.
 * @type {(app: App) => LessonStep[]}
 */
export const lessonSteps = (app) =>
  (app.data.lesson ?? []).filter((step) =>
    [...(app.viewNamed(step.view).needs ?? []), ...(step.sentence ? ["follow"] : [])].every(app.backend.can),
  );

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
  const { title, question, answer, controls, ...described } = lessonSteps(app)[index];
  app.set({ lesson: index, lessonPlace: index, lessonLoaded: false, revealed: false, playing: false });
  return app.showScreen(screen ?? asScreen(described), () => ({ lessonLoaded: true, playing: false }));
}

/**
 * What a presenter's clicker does: reveal, then go on.
 * @type {(app: App, direction: number) => void}
 */
export function advanceLesson(app, direction) {
  const next = (app.state.lesson ?? 0) + direction;
  if (direction > 0 && isGuessing(app.state)) app.set({ revealed: true });
  else if (next >= 0 && next < lessonSteps(app).length) openLessonStep(app, next);
}
