// What `export/live.py` tells the page about the site's folder, and what the page and its worker say to each other.

/**
 * A gzipped file. Its name holds a hash of its content, so a cached copy is never stale.
 * @typedef {{path: string, bytes: number}} Download
 */

/**
 * @typedef {object} SiteModel
 * @property {Trace["model"]} info
 * @property {Trace["variant"]} [variant]
 * @property {number} maxWords the length at which its own captions are cut short
 * @property {Download} start features → annotations and the first state
 * @property {Download} step `Decoder.step`
 * @property {Download} vocabulary
 */

/**
 * @typedef {object} SiteExample
 * @property {string} name
 * @property {string} scene the path of its script
 * @property {Record<string, {pixels: Download, features: Download}>} encoded by encoder, as Python computed them
 */

/**
 * @typedef {object} Site
 * @property {string} worker
 * @property {Download} runtime
 * @property {Record<string, {side: number, isTransformer: boolean, file: Download}>} encoders
 * @property {SiteModel[]} models
 * @property {string} defaultModel
 * @property {Record<string, SiteExample>} examples
 * @property {{example: string, text: string, alpha: number[][][], log_prob: number[]}} known Python's default model, following one word
 * @property {number} traceVersion
 * @property {string[]} downloads the path of every `Download`
 * @property {string[]} questions
 * @property {Settings} decoding Python's defaults
 * @property {Limits} limits
 */

/** @typedef {Record<`max${"Words" | "Bytes" | "Sentence" | "Name"}`, number>} Limits */

/**
 * A trace's `decoding`, in full.
 * @typedef {Trace["decoding"] & {length_penalty: number, block_repeats: boolean, sharpness: number, hidden?: number[]}} Settings
 */

/**
 * An upload carries its own pixels, for each encoder's side and in base64, so it outlives the worker and a reload.
 * @typedef {{example: string} | {name: string, photo?: string, pixels: Record<number, string>}} PhotoSource
 */

/**
 * @typedef {object} Reply
 * @property {number} id
 * @property {string} [status] what the question waits for; empty once the wait is over
 * @property {unknown} [answer]
 * @property {string} [error]
 * @property {"refusal" | "runtime"} [kind] of error: asking again cannot help, or WebAssembly failed
 */

export {};
