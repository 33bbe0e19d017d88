// All that the viewer knows. Each view declares its own part, which `createApp` adds to this.

export const DEFAULT_BEAM = 3;

/** What starts afresh with each photo. */
export const PER_PHOTO = {
  /** How the back end finds the photo; null when there is no live model for it. */
  source: /** @type {Source | null} */ (null),
  example: /** @type {string | null} */ (null),
  /** The checksum of an uploaded file, under which this tab keeps it. */
  photo: /** @type {string | null} */ (null),
  /** The checksum of an upload that has no caption yet. */
  uploading: /** @type {string | null} */ (null),
  step: 0,
  /** What stands in place of a word's map: the bare photo before the caption plays, or the summary after it. */
  overview: /** @type {"photo" | "summary" | null} */ ("photo"),
  /** A link's `word`, until the view's results have arrived: they may bring the caption that it refers to. */
  linkedWord: /** @type {string | null} */ (null),
  /** The word that the visitor chose, once its caption has been replaced by another. */
  chosenWord: /** @type {{words: string[], step: number} | null} */ (null),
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
  beam: DEFAULT_BEAM,
  smooth: true,
  colours: /** @type {"veil" | "heat" | "photo" | "spotlight"} */ ("veil"),
  opacity: 0.8,
  scale: /** @type {"shared" | "word"} */ ("shared"),
  ...PER_PHOTO,

  /** The index of the lesson's step, or null outside the lesson. */
  lesson: /** @type {number | null} */ (null),
  /** The step that the lesson resumes at. */
  lessonPlace: 0,
  /** Whether the step's photo and view have loaded. */
  lessonLoaded: false,
  /** Whether the step's experiment has its result too. */
  lessonAnswered: false,
  guessFirst: true,
  revealed: false,
  /** The steps that the visitor is writing. */
  myLesson: /** @type {LessonStep[]} */ ([]),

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
  /** Whether one of the view's results failed to arrive. */
  missing: false,
  /** Each key's value at the start, the views' included. A link leaves out a setting that has it. */
  initial: /** @type {Record<string, any>} */ ({}),
};
