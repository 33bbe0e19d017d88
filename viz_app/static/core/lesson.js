// Moving through the lesson. The step changes at once and loads afterwards, so that quick presses all count.

import { isComplete } from "./jobs.js";
import { asScreen, lookScreen, lookState } from "./screen.js";
import { wholeNumber } from "./settings.js";
import { watch } from "./store.js";

/** @import { Screen } from "./screen.js" */

// A step that has one of these keys needs the back end to answer that question.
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
  ].every(app.backend.can) &&
  hasModel(app, step) &&
  app.viewNamed(step.view).name === step.view;

/**
 * The visitor's own steps get a prefix, so that their ids differ from those of the page's lesson.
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
    ...(app.state.myLesson ?? []).map((step) => ({ ...step, id: trialId(step), mine: true })),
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
 * The example that a step is about: by the checksum in `photo`, or else by a name that fits only one.
 * @type {(app: App, step: Record<string, unknown>) => NonNullable<App["data"]["examples"]>[number] | undefined}
 */
export function exampleOf({ data: { examples = [] } }, { example, photo }) {
  if (photo) return examples.find(({ checksum }) => checksum === photo);
  const exact = examples.filter(({ id, file }) => id === example || (file && file === example));
  const found = exact.length ? exact : examples.filter(({ file, title }) => file && title === example);
  return found.length === 1 ? found[0] : undefined;
}

/**
 * What a link calls a step. The id is preferred, because the number depends on which steps the back end can show.
 * @type {(app: App, index: number) => string}
 */
export const stepName = (app, index) => lessonSteps(app)[index]?.id ?? String(index + 1);

/**
 * The index of the step with this id or number, or -1.
 * @type {(app: App, name: string | undefined) => number}
 */
export function stepNamed(app, name) {
  const steps = lessonSteps(app);
  const number = wholeNumber(name, 1, steps.length);
  return number ? number - 1 : steps.findIndex(({ id }) => id && id === name);
}

/** @type {(state: State) => boolean} */
export const isGuessing = (state) => state.lesson !== null && state.guessFirst && !state.revealed;

/**
 * Whether the view and the answer are held back: for the class to guess, or because the step has not loaded.
 * @type {(state: State) => boolean}
 */
export const isViewHidden = (state) => isGuessing(state) || (state.lesson !== null && !state.lessonLoaded);

/**
 * The lecturer's look stays, unless the step names its own.
 * `screen` takes the place of the step's, for a link made after changing it.
 * @type {(app: App, index: number, screen?: Screen) => Promise<boolean>}
 */
export async function openLessonStep(app, index, screen) {
  const step = lessonSteps(app)[index];
  const example = exampleOf(app, step)?.id;
  const shown = screen ?? asScreen({ ...step, example, photo: example ? null : step.photo });
  app.fail(null);
  app.set({ lesson: index, lessonPlace: index, lessonLoaded: false, revealed: false, playing: false });
  if (!screen && step.example && !example && !app.uploads().has(shown.photo)) {
    const remedy = step.photo && app.backend.can("upload") ? " Upload that file in Explore, and try again." : "";
    app.cancel("scene");
    app.fail(`This step is about ${step.example}, and this page does not have that photo.${remedy}`);
    return false;
  }
  return app.showScreen(shown, (state) => ({
    ...lookState({ ...lookScreen(state), ...shown }, state),
    lessonLoaded: true,
    playing: String(step.play) === "true" && state.playing,
  }));
}

/**
 * An experiment's result arrives after its view. This sets `lessonAnswered` once it has, and never after a failure.
 * It then stays set, so that the answer does not flicker while the lecturer tries things.
 * @type {(app: App) => void}
 */
export function awaitLessonResults(app) {
  /** @type {(state: State) => boolean} */
  const isReady = (state) => state.lesson !== null && state.lessonLoaded && isComplete(state);
  watch(
    (state) => [state.lessonLoaded, isReady(state)],
    (loaded) => {
      if (!loaded) app.set({ lessonAnswered: false });
      // The view sends its requests later in this same change.
      queueMicrotask(() => {
        const { state } = app;
        if (isReady(state) && state.view === lessonSteps(app)[state.lessonPlace].view)
          app.set({ lessonAnswered: true });
      });
    },
  );
}

/** @type {(state: State) => boolean} */
export const showsAnswer = (state) => !isViewHidden(state) && state.lessonAnswered;

/**
 * What a presenter's clicker does: reveal, then go on.
 * @type {(app: App, direction: number) => void}
 */
export function advanceLesson(app, direction) {
  if (direction > 0 && isGuessing(app.state)) app.set({ revealed: true });
  else if (hasNeighbour(app, direction)) openLessonStep(app, app.state.lessonPlace + direction);
}
