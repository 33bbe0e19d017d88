// The lesson's part of the state.

/** @import { LessonStep } from "./types.js" */

export const LESSON_STATE = {
  /** The lesson's step, or null outside the lesson. */
  lesson: /** @type {number | null} */ (null),
  /** The step that the lesson resumes at. */
  lessonPlace: 0,
  /** Whether the picture on screen is that of the lesson's step. */
  lessonLoaded: false,
  /** Whether the step's experiment has its result too. */
  lessonAnswered: false,
  guessFirst: true,
  revealed: false,
  /** The steps that the visitor is writing. */
  myLesson: /** @type {LessonStep[]} */ ([]),
};
