// Moving through the lesson. A press changes the step at once and its picture follows, so no press is lost.

import { asScreen, lookScreen, lookState } from "./screen.js";
import { wholeNumber } from "./settings.js";

/** @import { App, Scope } from "./contracts.js" */
/** @import { State } from "./state.js" */
/** @import { LessonStep, Screen } from "./types.js" */

// A step that has one of these keys would show something else without the question that serves it.
export const QUESTION_FOR = {
  sentence: "follow",
  seed: "follow",
  beam: "scene",
  sharpness: "sharpen",
  learn: "what_if",
};

/** @type {(app: App, step: LessonStep) => boolean} */
const hasModel = ({ data: { lineup } }, { model }) => !lineup || !model || Object.hasOwn(lineup.labels, String(model));

/** @type {(app: App, step: LessonStep) => boolean} */
export const canShow = (app, step) =>
  [
    ...(app.viewNamed(step.view).needs ?? []),
    ...(step.needs ?? []),
    ...Object.entries(QUESTION_FOR).flatMap(([key, question]) => (key in step ? question : [])),
  ].every(app.backend.can) && hasModel(app, step);

/**
 * The id under which one of the visitor's own steps is tried, apart from those of the page's lesson.
 * @type {(step: LessonStep) => string}
 */
export const trialId = (step) => `my-${step.id}`;

/**
 * The page's lesson, and then the visitor's own. Without a live model, the steps that need one are left out.
 * @type {(app: App) => LessonStep[]}
 */
export const lessonSteps = (app) =>
  [
    ...(app.data.lesson ?? []),
    ...(app.state.myLesson ?? []).map((step) => ({ ...step, id: trialId(step), formerly: undefined, mine: true })),
  ].filter((step) => canShow(app, step));

/**
 * Whether the same lesson has a step after the present one, or with −1 before it.
 * @type {(app: App, direction: number) => boolean}
 */
export function hasNeighbour(app, direction) {
  const [step, other] = [0, direction].map((offset) => lessonSteps(app)[app.state.lessonPlace + offset]);
  return Boolean(step && other) && other.mine === step.mine;
}

/**
 * A lecturer's own photo has its file's name for an id, and a step may leave out the extension.
 * @param {App} app
 * @param {unknown} name
 */
export function exampleOf({ data: { examples = [] } }, name) {
  return examples.find(({ id }) => id === name) ?? examples.find(({ id }) => id.replace(/\.\w*$/, "") === name);
}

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
 * The lecturer's look stays, unless the step names its own.
 * `screen` takes the place of the step's, for a link made after changing it.
 * @type {(app: App, index: number, screen?: Screen) => Promise<boolean>}
 */
export async function openLessonStep(app, index, screen) {
  const { id, formerly, needs, title, question, answer, controls, mine, play, photo, ...described } =
    lessonSteps(app)[index];
  const example = exampleOf(app, described.example)?.id;
  // No other photo may stand in for one that the page does not have.
  const upload = described.example && !example ? (photo ?? "gone") : null;
  const shown = screen ?? asScreen({ ...described, example, photo: upload });
  app.fail(null);
  app.set({ lesson: index, lessonPlace: index, lessonLoaded: false, revealed: false, playing: false });
  const opened = await app.showScreen(shown, (state) => ({
    ...lookState({ ...lookScreen(state), ...shown }, state),
    lessonLoaded: true,
    playing: play === true && state.playing,
  }));
  if (upload && app.state.lesson === index && app.state.error && !app.state.retry) {
    const remedy = app.backend.can("upload") ? " Upload that file in Explore, and try the step again." : "";
    app.fail(`This step is about ${described.example}, which this page does not hold.${remedy}`);
  }
  return opened;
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
  if (direction > 0 && isGuessing(app.state)) app.set({ revealed: true });
  else if (hasNeighbour(app, direction)) openLessonStep(app, app.state.lessonPlace + direction);
}
