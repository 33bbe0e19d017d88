// All that the viewer knows. Each view declares its own part, which `createApp` adds to this.

/** @import { Scene, Source, Trace } from "./types.js" */

/** How maps are drawn. */
export const INITIAL_LOOK = {
  smooth: true,
  colours: /** @type {"heat" | "photo" | "spotlight"} */ ("heat"),
  opacity: 0.8,
  scale: /** @type {"shared" | "word"} */ ("shared"),
};

/** What starts afresh with each photo. */
export const PER_PHOTO = {
  /** How the back end finds the photo; null when there is no live model for it. */
  source: /** @type {Source | null} */ (null),
  example: /** @type {string | null} */ (null),
  /** The key under which this tab keeps a visitor's own photo. */
  photo: /** @type {string | null} */ (null),
  step: 0,
  /** The word under the pointer. */
  preview: /** @type {number | null} */ (null),
  /** The cell under the pointer. */
  cell: /** @type {number | null} */ (null),
  playing: false,
  /** Every model on a typed sentence. */
  followed: /** @type {Trace[] | null} */ (null),
};

export const INITIAL_STATE = {
  view: "explore",
  /** Nothing that reads the scene is built before the first has loaded. */
  scene: /** @type {Scene} */ (/** @type {unknown} */ (null)),
  model: "",
  /** The model of each kind that was chosen last. */
  lastSoft: "",
  lastHard: "",
  /** Null until the visitor chooses a width. */
  beam: /** @type {number | null} */ (null),
  ...INITIAL_LOOK,
  ...PER_PHOTO,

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
  presenting: false,
  embedded: false,
  /** Whether the fold of display settings is open. */
  unfolded: false,

  /** Channel → what it is waiting for. */
  status: /** @type {Record<string, string | null>} */ ({}),
  notice: /** @type {string | null} */ (null),
  error: /** @type {string | null} */ (null),
  /** Asks again for what failed. */
  retry: /** @type {(() => unknown) | null} */ (null),
  /** Each key's value at the start, the views' included. A link leaves out a setting that has it. */
  initial: /** @type {Record<string, any>} */ ({}),
};

/** @typedef {typeof INITIAL_STATE & ViewsState} State */
/** @typedef {typeof INITIAL_LOOK} Look */
