// Asking the models that a published site carries. They run in a worker, whose code is no part of the viewer's bundle.

import { fromBase64 } from "../../core/bytes.js";
import { Refusal } from "../../core/errors.js";
import { NO_BACKEND } from "../none.js";

/** @import { Reply, Site } from "./types.js" */

const MAX_THREADS = 4;
const THREADS_FAILED = "sat-threads-failed";
/** @type {Record<string, string>} */
const REASONS = {
  start: "The models could not start in this browser, which may be short of memory.",
  wrong: "This browser computed wrong numbers in a check of the models. Update it, or use another.",
};
// One function that returns a vector, since the runtime needs WebAssembly's SIMD instructions.
const SIMD_MODULE = "AGFzbQEAAAABBQFgAAF7AwIBAAoKAQgAQQD9D/1iCw==";

function whyStatic() {
  if (location.protocol === "file:")
    return "Browsers run no models in a page that is opened as a file. Publish this folder, or serve it.";
  const reason = REASONS[history.state];
  if (reason) {
    history.replaceState(null, ""); // so that a reload tries again
    return reason;
  }
  try {
    new WebAssembly.Module(fromBase64(SIMD_MODULE));
  } catch {
    return "The models need WebAssembly, which this browser lacks or has switched off.";
  }
}

/**
 * An example's traces come as a script, because nothing else can be loaded from a file:// address.
 * @type {(path: string) => Promise<Scene>}
 */
const loadScene = (path) =>
  new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: path, scene: /** @type {any} */ (null) });
    script.onload = script.onerror = () => {
      script.remove();
      if (script.scene) resolve(script.scene);
      else reject(new Error("The example could not be loaded. Check the connection and try again."));
    };
    document.head.append(script);
  });

/**
 * A phone that runs out of memory ends the page without a word, and opens it again. So a page that uses threads leaves
 * a mark in its tab, and takes it away only on being left in the usual manner.
 */
function threadsToTry() {
  try {
    if (!crossOriginIsolated || sessionStorage.getItem(THREADS_FAILED)) return 1;
    sessionStorage.setItem(THREADS_FAILED, "true");
    addEventListener("pagehide", () => sessionStorage.removeItem(THREADS_FAILED));
    return Math.min(MAX_THREADS, navigator.hardwareConcurrency || 1);
  } catch {
    return 1; // A sandboxed frame has no storage.
  }
}

/** @type {(site: Site) => Backend["ask"]} */
function workerOf(site) {
  /** @type {Map<number, {request: object, options: Asking, resolve: (answer: unknown) => void, reject: (error: Error) => void}>} */
  const waiting = new Map();
  /** @type {Worker | null} */
  let worker = null;
  let threads = 0; // until the first question
  let asked = 0;

  function stop() {
    if (worker) worker.onmessage = null; // One failure reaches every question that waits, and counts once.
    worker?.terminate();
    worker = null;
  }

  /** @param {object} request */
  function send(request) {
    if (!worker) {
      threads ||= threadsToTry();
      worker = new Worker(site.worker, { type: "module" });
      worker.onmessage = ({ data }) => receive(data);
      worker.onerror = ({ message }) => {
        if (message && threads > 1) return startAgain("start");
        stop();
        for (const id of waiting.keys())
          receive({ id, error: "The models could not be loaded. Check the connection and try again." });
      };
      worker.postMessage({ site, threads, root: new URL(".", location.href).href });
    }
    worker.postMessage(request);
  }

  /**
   * The runtime gets a second chance on one thread. After that, the page opens again as the static site.
   * @param {string | undefined} failure
   */
  function startAgain(failure) {
    stop();
    if (threads === 1) {
      history.replaceState(failure, "");
      return location.reload();
    }
    threads = 1;
    for (const { request } of waiting.values()) send(request);
  }

  /** @param {Reply} reply */
  function receive({ id, status, answer, error, kind }) {
    const question = waiting.get(id);
    if (kind === "runtime") return startAgain(error);
    if (status !== undefined) return status ? question?.options.onStatus(status) : question?.options.onPlace(null);
    if (error === undefined) question?.resolve(answer);
    else question?.reject(kind === "refusal" ? new Refusal(error) : new Error(error));
  }

  return async (question, values, options) => {
    const { signal } = options;
    signal.throwIfAborted();
    const id = ++asked;
    const request = { id, question, values };
    function withdraw() {
      worker?.postMessage({ id });
      waiting.get(id)?.reject(signal.reason);
    }
    signal.addEventListener("abort", withdraw);
    try {
      return await new Promise((resolve, reject) => {
        waiting.set(id, { request, options, resolve, reject });
        send(request);
      });
    } finally {
      waiting.delete(id);
      signal.removeEventListener("abort", withdraw);
    }
  };
}

/** @type {(site: Site, scenes: PageData["scenes"]) => Backend} */
export function browserBackend(site, scenes) {
  const loaded = new Map(Object.entries(scenes ?? {}));
  /** @type {(values: any) => Promise<Scene | undefined>} */
  async function stored({ example }) {
    if (!loaded.has(example)) loaded.set(example, await loadScene(site.examples[example].scene));
    return loaded.get(example);
  }

  const reason = whyStatic();
  if (reason)
    return { ...NO_BACKEND, can: (name) => name === "stored", ask: (_, values) => stored(values), whyStatic: reason };

  const askWorker = workerOf(site);
  return {
    can: (question) => site.questions.includes(question),
    async ask(question, /** @type {any} */ values, options) {
      if (question === "stored") return stored(values);
      const answer = await askWorker(question, values, options);
      if (question === "scene") answer.photo = values.source.photo ?? (await stored(values.source))?.photo;
      return answer;
    },
    upload: (file, options) => askWorker("upload", { file }, options),
    models: site.models.map(({ info }) => info.name),
    limits: { maxWords: site.limits.maxWords },
  };
}
