// All that the viewer knows. Each view declares its own part, which `createApp` adds to this.

import { LESSON_STATE } from "./lessonstate.js";

/** @import { Scene, Source, Trace } from "./types.js" */

/** How maps are drawn. */
export const INITIAL_LOOK = {
  smooth: true,
  colours: /** @type {"veil" | "heat" | "photo" | "spotlight"} */ ("veil"),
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
  /** What stands in place of a word's map: the bare photo before the caption plays, or the summary after it. */
  overview: /** @type {"photo" | "summary" | null} */ ("photo"),
  /** A link's `word`, while the caption that it is a word of may be still to come. */
  linkedWord: /** @type {string | null} */ (null),
  /** The view that opens once the rest of the models have run. */
  awaited: /** @type {string | null} */ (null),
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
  /** Counts the screens that were opened. Models that arrive later change `scene`, and not this. */
  openings: 0,
  model: "",
  /** The model of each kind that was chosen last. */
  lastNone: "",
  lastSoft: "",
  lastHard: "",
  /** Null until the visitor chooses a width. */
  beam: /** @type {number | null} */ (null),
  ...INITIAL_LOOK,
  ...PER_PHOTO,

  ...LESSON_STATE,
  /** Whether the address names a screen that has not opened yet. */
  linkPending: false,
  presenting: false,
  embedded: false,
  /** Whether Details is open. */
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
