// The lesson that a visitor writes: its steps, and the file that `--lesson` reads.

import { Refusal } from "./errors.js";
import { lessonSteps } from "./lesson.js";
import { ALL_WORDS, asScreen } from "./screen.js";
import { ownTrace, sharedTraces } from "./traces.js";

/** @import { Screen } from "./screen.js" */

const [FORMAT, VERSION] = ["sat-lesson", 2];
export const TEXTS = /** @type {const} */ (["title", "question", "answer"]);
// What this page, a phone's camera and the clipboard call a picture that is in no file.
const NAMELESS = /^(camera|image)\.\w+$/i;

/**
 * If one of the visitor's steps is on screen, the lesson closes, because that step's index may change.
 * @type {(app: App, myLesson: LessonStep[]) => void}
 */
export function setMyLesson(app, myLesson) {
  const wasMine = lessonSteps(app)[app.state.lessonPlace]?.mine;
  if (wasMine && app.state.lesson !== null) app.goTo(app.state.view);
  app.set({ myLesson, lessonPlace: wasMine ? 0 : app.state.lessonPlace });
}

/**
 * Appends steps, and gives each a unique id for links.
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
 * A word is named by its text where that is unambiguous, so that `--lesson` notices if the caption is no longer the same.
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
 * A photo that is not shipped is identified by its checksum in `photo`, and `example` has its file's name.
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
      `A step needs a photo's file, and ${scene.name} is what a picture from a camera or the clipboard is called. ` +
        "Save the photo under a name of its own, and upload that file.",
    );
  const card = app.data.examples?.find(({ id }) => id === example);
  // The whole look is named, or the step would take on that of the step before it.
  const look = { colours, smooth, opacity, scale };
  return {
    ...step,
    ...look,
    ...asScreen({ example: example ?? scene.name, photo: photo ?? card?.checksum }),
    ...wording(app, word, sentence),
    title: `${view.label}: ${card?.title ?? scene.name}`,
  };
}

/** @type {(step: LessonStep) => string | undefined} */
export const blankText = (step) => TEXTS.find((key) => !step[key].trim());

/** @param {LessonStep[]} steps */
export const lessonDocument = (steps) => ({ format: FORMAT, version: VERSION, steps });

/** @type {(steps: LessonStep[]) => string} */
export const lessonFile = (steps) => `${JSON.stringify(lessonDocument(steps), null, 1)}\n`;

/**
 * As in sat_model/storage/migrations.py. The browser's storage also held a tab's own key in `photo`.
 * @type {(step: any) => object}
 */
function fromVersion1({ formerly, photo, maps, ...step }) {
  if (String(step.beam) === "3") delete step.beam;
  return { example: "pets", ...(step.rank && { width: 5 }), ...step, ...(maps === "summed" && { word: ALL_WORDS }) };
}

/**
 * Gives a step the types that the page relies on. Mistakes are reported by `--lesson`, in viz_app/lessons.py.
 * @type {(step: any, index: number) => LessonStep}
 */
const withDefaults = (step, index) => ({
  view: "explore",
  ...step,
  title: String(step.title ?? `Step ${index + 1}`),
  question: String(step.question ?? ""),
  answer: String(step.answer ?? ""),
  ...(step.controls && { controls: [step.controls].flat() }),
  ...(step.needs && { needs: [step.needs].flat() }),
});

/** @type {(text: string, name: string) => LessonStep[]} */
export function readLesson(text, name) {
  let content;
  try {
    content = JSON.parse(text);
  } catch (error) {
    throw new Refusal(`${name} is not valid JSON: ${/** @type {Error} */ (error).message}.`);
  }
  const { format, version, steps } = Array.isArray(content)
    ? { format: FORMAT, version: 1, steps: content }
    : (content ?? {});
  if (format === FORMAT && version > VERSION)
    throw new Refusal(`${name} is in a newer format (version ${version}). Upgrade to open it.`);
  if (format !== FORMAT || !Array.isArray(steps) || steps.some((step) => step?.constructor !== Object))
    throw new Refusal(`${name} is not a lesson: neither a list of steps, nor a ${FORMAT} file.`);
  return (version === 1 ? steps.map(fromVersion1) : steps).map(withDefaults);
}

/**
 * The steps of a file that the visitor's lesson does not have yet.
 * @type {(app: App, text: string, name: string) => LessonStep[]}
 */
export function newSteps(app, text, name) {
  /** @type {(step: LessonStep) => string} */
  const content = ({ id: _, ...step }) => JSON.stringify(Object.entries(step).sort());
  const held = new Set(app.state.myLesson.map(content));
  return readLesson(text, name).filter((step) => !held.has(content(step)));
}
