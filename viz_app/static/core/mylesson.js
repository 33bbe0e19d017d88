// The lesson that a visitor writes: its steps, and the file that `--lesson` reads.

import { Refusal } from "./errors.js";
import { exampleOf, lessonSteps } from "./lesson.js";
import { ALL_WORDS, asScreen } from "./screen.js";
import { ownTrace, sharedTraces } from "./traces.js";

/** @import { App } from "./contracts.js" */
/** @import { LessonStep, Screen, Trace } from "./types.js" */

const [FORMAT, VERSION] = ["sat-lesson", 1];
export const TEXTS = /** @type {const} */ (["title", "question", "answer"]);
// What this page, a phone's camera and the clipboard call a picture that is in no file.
const NAMELESS = /^(camera|image)\.\w+$/i;

/**
 * Changing the steps ends a trial of them, whose place would no longer be the same step.
 * @type {(app: App, myLesson: LessonStep[]) => void}
 */
export function setMyLesson(app, myLesson) {
  const wasMine = lessonSteps(app)[app.state.lessonPlace]?.mine;
  if (wasMine && app.state.lesson !== null) app.goTo(app.state.view);
  app.set({ myLesson, lessonPlace: wasMine ? 0 : app.state.lessonPlace });
}

/**
 * `added` follow `steps`, each under an id of its own, by which a link finds it.
 * @type {(steps: LessonStep[], added: LessonStep[]) => LessonStep[]}
 */
export function appended(steps, added) {
  const all = [...steps];
  for (const step of added) {
    const stem = step.id ?? step.view;
    let id = stem;
    for (let count = 2; all.some((other) => other.id === id); count++) id = `${stem}-${count}`;
    all.push({ ...step, id });
  }
  return all;
}

/**
 * A word is named by its text where that is plain, so that `--lesson` notices if the caption is no longer the same.
 * A sentence that was typed in another view is left out, or the step would need a live model for nothing.
 * @type {(app: App, word?: string, sentence?: string) => Screen}
 */
function wording({ state, viewNamed }, word, sentence) {
  const words = viewNamed(state.view).traceAt?.(state).words ?? [];
  /** @type {(trace?: Trace) => boolean} */
  const isShown = (trace) => String(trace?.words) === String(words);
  const text = words[Number(word) - 1];
  const isPlain = /^\p{L}+$/u.test(text ?? "") && text !== ALL_WORDS && words.indexOf(text) === Number(word) - 1;
  const isKnown = isShown(ownTrace(state)) || isShown(sharedTraces(state)[0]);
  return asScreen({ sentence: isShown(state.followed?.[0]) ? sentence : null, word: isPlain && isKnown ? text : word });
}

/**
 * What is on screen, as a step that still lacks its question and answer.
 * An upload is named by its file. `photo` finds it again in this tab, and is never saved.
 * @type {(app: App, controls: string[]) => LessonStep}
 */
export function stepOnScreen(app, controls) {
  const { scene, source, colours, smooth, opacity, scale } = app.state;
  const view = app.viewNamed(app.state.view);
  const { example, photo, word, sentence, ...screen } = app.screen();
  const step = { title: view.label, question: "", answer: "", ...screen, view: view.name, controls };
  if (view.photoless) return step;
  if (photo && !source)
    throw new Refusal(`A step needs a photo's file, and this view is of a saved trace. Upload ${scene.name} itself.`);
  if (photo && NAMELESS.test(scene.name))
    throw new Refusal(
      `A step finds its photo by the file's name, and every picture from a camera or the clipboard is called ${scene.name}. ` +
        "Save the photo under a name of its own, and upload that file.",
    );
  const title = `${view.label}: ${exampleOf(app, example)?.title ?? scene.name}`;
  // The whole look is named, or the step would take on that of the step before it.
  const look = { colours, smooth, opacity, scale };
  return {
    ...step,
    ...look,
    ...asScreen({ example: example ?? scene.name, photo }),
    ...wording(app, word, sentence),
    title,
  };
}

/**
 * Once a photo has been uploaded again, the steps that name its file can be tried again.
 * @type {(app: App) => boolean} whether any step changed
 */
export function findUploadAgain(app) {
  const { photo, source, scene, myLesson } = app.state;
  /** @type {(step: LessonStep) => boolean} */
  const isStale = (step) => step.example === scene.name && step.photo !== photo;
  if (!photo || !source || !myLesson.some(isStale)) return false;
  app.set({ myLesson: myLesson.map((step) => (isStale(step) ? { ...step, photo } : step)) });
  return true;
}

/** @type {(step: LessonStep) => string | undefined} */
export const blankText = (step) => TEXTS.find((key) => !step[key].trim());

/** @type {(steps: LessonStep[]) => string} */
export const lessonText = (steps) => `${JSON.stringify({ format: FORMAT, version: VERSION, steps }, null, 1)}\n`;

/** @type {(steps: LessonStep[]) => string} */
export const lessonFile = (steps) => lessonText(steps.map(({ photo: _, ...step }) => /** @type {any} */ (step)));

/** @type {(value: unknown) => boolean} */
const isText = (value) => typeof value === "string";

/** @type {(step: any) => string | undefined} */
function mistakeIn(step) {
  if (step?.constructor !== Object) return "it is not a record of keys and values";
  for (const key of ["question", "answer"]) if (!(key in step)) return `it has no "${key}"`;
  for (const [key, value] of Object.entries(step)) {
    if (["needs", "controls"].includes(key)) {
      if (!Array.isArray(value) || !value.every(isText)) return `"${key}" must be a list of text`;
    } else if ([...TEXTS, "view", "id", "example"].includes(key)) {
      if (!isText(value)) return `"${key}" must be text`;
    } else if (typeof value === "object") return `"${key}" must be text, a number, true or false`;
  }
}

/** @type {(text: string, name: string) => LessonStep[]} */
export function readLesson(text, name) {
  let content;
  try {
    content = JSON.parse(text);
  } catch (error) {
    throw new Refusal(`${name} is not valid JSON: ${/** @type {Error} */ (error).message}.`);
  }
  const { format, version, steps } = Array.isArray(content)
    ? { format: FORMAT, version: VERSION, steps: content }
    : (content ?? {});
  if (format === FORMAT && version > VERSION)
    throw new Refusal(`${name} is in a newer format (version ${version}). Upgrade to open it.`);
  if (format !== FORMAT || version !== VERSION || !Array.isArray(steps))
    throw new Refusal(`${name} is not a lesson: neither a list of steps, nor a ${FORMAT} file.`);
  for (const [place, step] of steps.entries()) {
    const mistake = mistakeIn(step);
    if (mistake) throw new Refusal(`${name}, step ${place + 1}: ${mistake}.`);
  }
  return steps.map((step, place) => ({ title: `Step ${place + 1}`, view: "explore", ...step }));
}

/**
 * Those of a file's steps that the visitor's lesson lacks. Opening a file never takes a step away.
 * @type {(app: App, text: string, name: string) => LessonStep[]}
 */
export function newSteps(app, text, name) {
  const steps = readLesson(text, name);
  const place = steps.findIndex(({ view }) => app.viewNamed(view).name !== view);
  if (place >= 0) throw new Refusal(`${name}, step ${place + 1}: there is no "view" named ${steps[place].view}.`);
  /** @type {(step: LessonStep) => string} */
  const content = ({ id: _, photo: __, ...step }) => JSON.stringify(Object.entries(step).sort());
  const held = new Set(app.state.myLesson.map(content));
  return steps.filter((step) => !held.has(content(step)));
}
