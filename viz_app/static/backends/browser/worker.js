// The worker's entry point. Its first message describes the site. Each later one is a question, or withdraws one.

import { Refusal } from "../../core/errors.js";
import { createDownloads } from "./downloads.js";
import { createModels } from "./models.js";
import { createRuntime, RuntimeFailure } from "./onnx.js";
import { createQuestions } from "./questions.js";

/** @import { Reply, Site } from "./types.js" */

/** @type {Set<number>} */
const wanted = new Set();

/** @type {(reply: Reply) => void} */
const reply = (message) => postMessage(message);

/** @param {string} status */
function report(status) {
  for (const id of wanted) reply({ id, status });
}

/** @type {(id: number, work: (proceed: () => Promise<void>) => unknown) => Promise<void>} */
async function answer(id, work) {
  // A running model holds up every message, so a question lets them in before it starts one.
  async function proceed() {
    await new Promise((resolve) => setTimeout(resolve));
    if (!wanted.has(id)) throw new Refusal("The question was withdrawn.");
  }
  wanted.add(id);
  try {
    reply({ id, answer: await work(proceed) });
  } catch (error) {
    const kind = error instanceof Refusal ? "refusal" : error instanceof RuntimeFailure ? "runtime" : undefined;
    reply({ id, kind, error: error instanceof Error ? error.message : `The model failed (${error}).` });
  } finally {
    wanted.delete(id);
  }
}

/** @param {MessageEvent<{site: Site, threads: number, root: string}>} event */
self.onmessage = ({ data: { site, threads, root } }) => {
  const download = createDownloads(root, site.downloads, report);
  const models = createModels(site, download, createRuntime(site.runtime, threads, download));
  self.onmessage = ({ data: { id, question, values } }) => {
    if (question) answer(id, (proceed) => createQuestions(site, models, proceed)[question](values));
    else wanted.delete(id);
  };
};
