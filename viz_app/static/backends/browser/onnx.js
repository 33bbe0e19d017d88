// All that knows of ONNX Runtime.

import { env, InferenceSession, Tensor } from "onnxruntime-web/wasm";
import { loadedOnce } from "./downloads.js";

/** @import { Downloader } from "./downloads.js" */
/** @import { Download } from "./types.js" */

/** @typedef {{type: "float32" | "int64" | "uint8" | "bool", data: any, dims: readonly number[]}} Values */
/** @typedef {(inputs: Record<string, Values>, outputs: string[]) => Promise<Record<string, Values>>} Graph */

const THREADS_START_MILLISECONDS = 30_000;

/** The runtime is not to be used. The message is a key of site.js's `REASONS`. */
export class RuntimeFailure extends Error {}

/** @type {(type: Values["type"], data: ArrayLike<number | bigint>, ...dims: number[]) => Values} */
export const tensor = (type, data, ...dims) => ({ type, data, dims });

/** @type {(runtime: Download, threads: number, download: Downloader) => (file: Download) => Promise<Graph>} */
export function createRuntime(runtime, threads, download) {
  env.wasm.numThreads = threads;
  env.wasm.initTimeout = threads > 1 ? THREADS_START_MILLISECONDS : 0;
  env.logLevel = "error";
  const fetchRuntime = loadedOnce(async () => void (env.wasm.wasmBinary = await download(runtime)));

  // The runtime has one stack, so its calls must not overlap.
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  /** @type {<T>(call: () => Promise<T>) => Promise<T>} */
  function enqueue(call) {
    const result = last.then(call);
    last = result.catch(() => null);
    return result.catch((error) => {
      if (threads > 1 || /no available backend/.test(error?.message)) throw new RuntimeFailure("start");
      throw new Error(`A model could not be run (${error?.message ?? error}). Close other tabs and try again.`);
    });
  }

  /** @type {InferenceSession.SessionOptions} */
  const options = {
    logSeverityLevel: 3,
    // This optimiser would round the activations to match the encoder's int8 weights. Without it, each matrix is turned
    // into float32 as it is used, which is as fast as keeping them all that way and takes much less memory.
    extra: { optimization: { disable_specified_optimizers: "QDQSelectorActionTransformer" } },
  };

  return loadedOnce(async (file) => {
    const [bytes] = await Promise.all([download(file), fetchRuntime(null)]);
    return graphOf(await enqueue(() => InferenceSession.create(bytes, options)), enqueue);
  });
}

/** @type {(session: InferenceSession, enqueue: (call: () => Promise<any>) => Promise<any>) => Graph} */
const graphOf = (session, enqueue) => (inputs, outputs) => {
  const feeds = session.inputNames.map((name) => {
    const { type, data, dims } = inputs[name];
    return [name, new Tensor(type, data, dims)];
  });
  return enqueue(() => session.run(Object.fromEntries(feeds), outputs));
};
