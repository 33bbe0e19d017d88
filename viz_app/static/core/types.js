// The plain values that Python hands to the page. This file is not a module, so its types need no import.

/**
 * `CaptionTrace.to_dict()`. Where `isExternal`, `beta`, `log_prob`, `unknown`, `alternatives` and `decoding` are null.
 * @typedef {object} Trace
 * @property {string} image
 * @property {string} text
 * @property {boolean} truncated
 * @property {string[]} words
 * @property {number[][][]} alpha by word, row and column
 * @property {number[] | null} location
 * @property {number[]} beta
 * @property {number[]} log_prob
 * @property {boolean[]} unknown
 * @property {Ranking[]} alternatives
 * @property {{name: string, attention: "none" | "soft" | "hard" | "external", lam: number, encoder: string, weights: string}} model
 * @property {{score: string, family: string, edited?: boolean, started_from?: string}} [variant]
 * @property {Decoding} decoding
 * @property {number[]} [hidden] the cells that not even the encoder could see
 * @property {boolean} [normalised] its maps were rescaled to sum to 1
 * @property {number[]} [share] of each word's attention, on the image. Only another model's trace has it.
 * @property {string} [note] what another model's maps are, such as which heads
 * @property {string} [label] what this result is, such as "Control: a random region"
 * @property {string} [credit] the photo's
 * @property {import("./screen.js").Screen} [screen] what it was saved from
 */

/**
 * For opening a file of traces. `decoding` fills in what an older one lacks.
 * @typedef {{version: number, decoding: Decoding, maxTraces: number}} TraceRules
 */

/** @typedef {[x: number, y: number, width: number, height: number]} Box */
/** @typedef {{rows: number, columns: number}} Shape */
/** @typedef {Shape | number} Grid a number is the side of a square */

/**
 * @typedef {object} Decoding
 * @property {number} beam
 * @property {number} max_words
 * @property {number | null} seed
 * @property {string | null} sentence
 * @property {{step: number, cells: number[]}[]} steering
 * @property {number} [sharpness] what the scores were multiplied by; 1 if absent
 */

/** @typedef {[word: string, probability: number][]} Ranking */

/**
 * `Scene.to_dict()`: one photo with its traces.
 * @typedef {object} Scene
 * @property {string} name
 * @property {string | null} photo a data: address
 * @property {Trace[]} own each model's own caption
 * @property {Trace[]} shared every model on one sentence
 * @property {Lineup} lineup a back end may leave it out, and the page's own then serves
 * @property {ImageBitmap | HTMLCanvasElement} [image] the photo, once the page has decoded it
 */

/**
 * How a back end finds a photo. The viewer only hands it back.
 * @typedef {Record<string, unknown>} Source
 */

/**
 * A step of lesson.json. Its other keys are those of a `Screen`, as numbers, booleans or text.
 * `controls` names the controls that stay in presenter mode, and `needs` the questions that its claim rests on.
 * @typedef {{id?: string, needs?: string[], title: string, question: string, answer: string, view: string, controls?: string[], play?: boolean, mine?: boolean, [key: string]: unknown}} LessonStep
 */

/**
 * What a page starts with: one `scene`, or a course's examples.
 * @typedef {object} PageData
 * @property {string} defaultModel
 * @property {Scene} [scene]
 * @property {Trace["screen"]} [screen] what a saved viewer opens on
 * @property {{id: string, title: string, credit: string, thumbnail: string, file?: string, checksum?: string}[]} [examples] a lecturer's own have their file's name and checksum
 * @property {string} [opening]
 * @property {Record<string, Scene>} [scenes]
 * @property {Lineup} [lineup] of all the models that the app runs
 * @property {import("./report.js").Report | null} [scores] of the shipped models
 * @property {string} [withheld] why stored results are not shown
 * @property {import("./report.js").Report[]} [addedScores] one for each folder of other models
 * @property {LessonStep[]} [lesson]
 * @property {TraceRules} [traceRules]
 * @property {any} [server] for the Gradio back end alone
 * @property {any} [live] for the browser's back end alone
 * @property {Record<string, any>} [lab] stored data for the Lab's views
 */

/**
 * `comparisons.line_up()`: which models form a comparison, by name.
 * @typedef {{none: string[], soft: string[], hard: string[], lambdas: string[], sweeps: {name: string, models: string[]}[], labels: Record<string, string>}} Lineup
 */

/**
 * A sampled cell, and a place within it for its dot.
 * @typedef {{cell: number, across: number, down: number}} Draw
 */

/** @typedef {{value: number, low?: number, high?: number}} Estimate */
