// What a view and a back end promise the viewer. This file is not a module, so its types need no import.

/**
 * @typedef {object} View
 * @property {string} name its name in the address
 * @property {string} label the text of its tab
 * @property {{kept: object, perPhoto: object}} [state] its own state: what outlasts a photo, and what starts afresh
 * @property {boolean} [inLab] it is one of the Lab's tabs
 * @property {string} [group] the group of the Lab's tabs that it is in, which views/lab/index.js gives it
 * @property {boolean} [still] it never plays by itself
 * @property {boolean} [summarises] it plays a caption once, from the bare photo to the summary picture
 * @property {boolean} [listsModels] it is built again when the scene's models change
 * @property {boolean} [photoless] it does not show the chosen photo, so the row of photos is hidden
 * @property {string[]} [needs] questions that the back end must be able to answer about the photo
 * @property {(state: State) => boolean} [opensSaved] whether it can show this scene without those questions
 * @property {(state: State, data: PageData) => boolean} [available] whether it has anything to show
 * @property {(state: State) => Trace} [traceAt] the caption that the keys and playback move through
 * @property {(state: State, screen?: Record<string, string>) => Partial<State>} [entering] state to set when it opens, and on each new photo; a tab gives no screen
 * @property {Record<string, Setting>} [settings] its own part of the `Screen`, by key
 * @property {Term[] | ((state: State) => Term[])} [terms] the symbols and scores that it shows, for its glossary
 * @property {(app: App) => Content} build its watchers end when the view leaves the screen
 * @property {Painter} [drawQuestion] marks on the bare photo while a class guesses
 * @property {(state: State, data: PageData) => Slide | null} slide itself as a 16:9 slide; null while it has no result
 * @property {(state: State, ask: Ask, credit: string) => Promise<HTMLCanvasElement>} [sheet] its own picture of every word, for a view that is not a row of maps
 * @property {(state: State) => Saved | null} [saved] its traces, for the per-word figures, the JSON and the HTML
 */

/**
 * How a piece of state goes into a `Screen` and comes out again. settings.js makes the usual kinds.
 * @typedef {object} Setting
 * @property {(state: State) => string | undefined} write undefined leaves the key out
 * @property {(text: string | undefined, state: State) => Partial<State>} read must accept any text, and none
 * @property {Accepts} accepts
 */

/**
 * What a lesson file may give a setting. A value is right if any one of these allows it.
 * @typedef {object} Accepts
 * @property {string[]} [choices]
 * @property {number} [least] with `most`, the whole numbers
 * @property {number} [most]
 * @property {string} [pattern] for the whole value
 * @property {string} [means] the pattern, in words
 * @property {boolean} [models] names of models, joined by "/"
 */

/** @typedef {{name: string, meaning: string}} Term */

/**
 * A title, the caption, and a row of panels. The slide adds the photo's credit.
 * @typedef {object} Slide
 * @property {string} title
 * @property {string} [subject] for the file's name, which already has the photo and the view
 * @property {{trace: Trace, step: number, under?: string[]}} [caption] with one word lit, and text under each word
 * @property {SlidePanel[]} panels
 * @property {number} [top] the top of the maps' scale, which adds the legend
 * @property {string} [note] one line at the foot
 */

/**
 * From top to bottom: the title, a picture (`overPhoto` or `draw`), the bars and the lines.
 * @typedef {object} SlidePanel
 * @property {string} [title]
 * @property {Painter} [overPhoto]
 * @property {(context: Context, width: number, height: number) => unknown} [draw] draws on white; may be async
 * @property {Ranking} [bars]
 * @property {string} [marked] the bar to stress
 * @property {string[]} [lines]
 * @property {number} [weight] its share of the width; 1 unless given
 */

/**
 * @typedef {object} Saved
 * @property {Trace[]} rows one row of maps each. A steered trace is drawn with its region.
 * @property {number} top the top of the scale on screen
 * @property {string[]} [labels] what the screen calls each row, such as "Before"
 * @property {boolean} [coverage] adds each row's coverage map
 * @property {boolean} [glimpses] a hard model's row shows the cell that it read, and not its α
 * @property {boolean} [perWord] each map has its own scale; for a single row, the look decides unless this does
 * @property {Trace[]} [own] the captions of a saved viewer. A view with `needs` is saved as one only if it gives them.
 * @property {Trace[]} [shared] a saved viewer's traces on one sentence; those on screen unless given
 * @property {Record<string, string>} [screen] keys that replace those of the saved screen
 * @property {Record<string, any>} [lab] a saved viewer's `lab`
 */

/**
 * Where questions are answered. A failure is an Error whose message is fit to show. For example, `scene {source, beam}`
 * gives a Scene, `follow {source, sentence}` a Trace from each model, and `sharpen {source, model, beam, sharpness}` one.
 * @typedef {object} Backend
 * @property {(question: string) => boolean} can whether it answers a question; "upload" stands for `upload`
 * @property {(question: string, values: object, options: Asking) => Promise<any>} ask
 * @property {(file: File, options: Asking) => Promise<Source>} upload
 * @property {string[]} models the names of the models that it runs
 * @property {{maxWords: number, keepMinutes?: number}} limits
 * @property {string} [whyStatic] why a site that has models cannot run them here
 */

/**
 * @typedef {object} Asking
 * @property {AbortSignal} signal
 * @property {(rank: number | null) => void} onPlace reports how many wait ahead in a queue
 * @property {(text: string) => void} onStatus reports anything else that takes time
 */

/** @typedef {(question: string, values: object) => Promise<any>} Ask */

/**
 * What the core needs of a browser.
 * @typedef {object} Host
 * @property {(scene: Scene) => Promise<Scene>} withImage a copy of the scene, with its photo decoded
 * @property {() => boolean} prefersStill
 * @property {(checksum: string, upload: Partial<Upload>) => void} keep stores an upload for this tab, or updates it
 * @property {() => Map<string, Upload>} uploads by checksum, the most recently shown last
 */

/** @typedef {{source: Source | null, scene?: Scene, followed?: Trace[] | null}} Upload */
/** @typedef {ReturnType<typeof import("./app.js").createApp>} App */
/** @typedef {typeof import("./state.js").INITIAL_STATE & ViewsState} State */
/** @typedef {Pick<State, "smooth" | "colours" | "opacity" | "scale">} Look how maps are drawn */
/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {(context: Context, state: State) => void} Painter draws on a canvas that holds the photo */
/** @typedef {Node | string | number | false | null | undefined | readonly unknown[]} Content */

