// The plain values that Python hands to the page.

/**
 * `CaptionTrace.to_dict()`.
 * @typedef {object} Trace
 * @property {string} image
 * @property {string} text
 * @property {boolean} truncated
 * @property {string[]} words
 * @property {number[][][]} alpha
 * @property {number[] | null} location
 * @property {number[]} beta
 * @property {number[]} log_prob
 * @property {boolean[]} unknown
 * @property {Ranking[]} alternatives
 * @property {{name: string, attention: "soft" | "hard", lam: number, encoder: string, weights: string}} model
 * @property {{score: string, family: string}} [variant]
 * @property {Decoding} decoding
 */

/**
 * @typedef {object} Decoding
 * @property {number} beam
 * @property {number} max_words
 * @property {number | null} seed
 * @property {string | null} sentence
 * @property {{step: number, cells: number[]}[]} steering
 */

/** @typedef {[word: string, probability: number][]} Ranking */

/**
 * `Scene.to_dict()`: one photo with its traces.
 * @typedef {object} Scene
 * @property {string} name
 * @property {string | null} photo a data: address
 * @property {Trace[]} own each model's own caption
 * @property {Trace[]} shared every model on one sentence
 * @property {HTMLImageElement} [image] the photo, once the page has decoded it
 */

/**
 * How a back end finds a photo. The viewer only hands it back.
 * @typedef {Record<string, unknown>} Source
 */

/**
 * The one description of what is on screen. The address, a saved viewer and a lesson step are all one of these.
 * screen.js has the keys that all views share, and a view adds those of its `settings`.
 * @typedef {Record<string, string>} Screen
 */

/**
 * A step of lesson.json. Its other keys are those of a `Screen`, as numbers, booleans or text.
 * `controls` names the controls that stay in presenter mode.
 * @typedef {{title: string, question: string, answer: string, view: string, controls?: string[], [key: string]: unknown}} LessonStep
 */

/**
 * What a page starts with: one `scene`, or a course's examples.
 * @typedef {object} PageData
 * @property {string} defaultModel
 * @property {Scene} [scene]
 * @property {Screen} [screen] what a saved viewer opens on
 * @property {{id: string, title: string, credit: string, thumbnail: string}[]} [examples]
 * @property {string} [opening]
 * @property {Record<string, Scene>} [scenes]
 * @property {any} [scores]
 * @property {LessonStep[]} [lesson]
 * @property {any} [server] for the Gradio back end alone
 * @property {Record<string, any>} [lab] stored data for the Lab's views
 */

export {};
