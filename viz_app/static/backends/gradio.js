// Asking the server, through Gradio's queue.

import { Refusal } from "../core/errors.js";

/** @typedef {{routes: Record<string, number>, models: string[], maxBytes: number, maxWords: number, keepMinutes: number}} Server */

const LOST = "The connection to the server was lost. Try again.";

const randomName = () => crypto.getRandomValues(new Uint32Array(4)).join("");

/** Behind a proxy, Gradio may be wrong about its own scheme and port. The page's address is right about both. */
function apiRoot() {
  const root = new URL(/** @type {any} */ (window).gradio_config?.root ?? "/", location.href);
  const origin = root.hostname === location.hostname ? location.origin : root.origin;
  return `${origin}${root.pathname.replace(/\/$/, "")}/gradio_api`;
}

/** @type {(response: Response) => Promise<Error>} */
async function failure(response) {
  const { status } = response;
  if (status === 401) return new Refusal("The server has restarted or signed you out. Sign in again: reload the page.");
  if (status === 503) return new Error("The server is busy. Try again in a minute.");
  const detail = (await response.json().catch(() => null))?.detail; // A proxy answers with a page of HTML.
  if (typeof detail === "string") return status < 500 && status !== 408 ? new Refusal(detail) : new Error(detail);
  if (status === 413) return new Refusal("That is too large for a proxy in front of the server. Use a smaller file.");
  return new Error(`The server did not answer (error ${status}). It may be restarting, so try again in a minute.`);
}

/** @type {(server: Server) => Backend} */
export function gradioBackend(server) {
  const root = apiRoot();

  /** @type {(path: string, options: RequestInit) => Promise<Response>} */
  async function request(path, options) {
    const response = await fetch(root + path, { credentials: "include", ...options }).catch((error) => {
      throw options.signal?.aborted
        ? error
        : new Error("The server cannot be reached. Check the connection and try again.");
    });
    if (response.ok) return response;
    throw await failure(response);
  }

  /** @type {(response: Response) => AsyncGenerator<any>} */
  async function* events(response) {
    const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
    const read = () => reader.read().catch(() => Promise.reject(new Error(LOST)));
    let unfinished = "";
    for (let chunk = await read(); !chunk.done; chunk = await read()) {
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
    }
  }

  const tab = { "X-Sat-Tab": randomName() }; // The server caps each tab's requests.

  // Each question has a session of its own, so abandoning it frees its place in the queue and disturbs no other.
  /** @type {Backend["ask"]} */
  async function ask(name, question, { signal, onPlace }) {
    const session = randomName();
    // This is never aborted: the server learns that a question is abandoned only when its stream closes.
    await request("/queue/join", {
      method: "POST",
      headers: { "Content-Type": "application/json", ...tab },
      body: JSON.stringify({ data: [JSON.stringify(question)], fn_index: server.routes[name], session_hash: session }),
    });
    const stream = `/queue/data?session_hash=${session}`;
    if (signal.aborted) await (await request(stream, {})).body?.cancel();
    let outcome = null;
    for await (const event of events(await request(stream, { signal }))) {
      if (event.msg === "estimation") onPlace(event.rank);
      if (event.msg === "process_starts") onPlace(null);
      if (event.msg === "process_completed") outcome = event;
    }
    if (!outcome) throw new Error(LOST);
    if (outcome.success) return JSON.parse(outcome.output.data[0]);
    const { error, title } = outcome.output;
    if (title === "Refused") throw new Refusal(error);
    throw new Error(error ?? "The server could not answer. Its console says why.");
  }

  /** @type {Backend["upload"]} */
  async function upload(file, { signal }) {
    if (file.size === 0) throw new Refusal(`${file.name} is empty (0 bytes). Try another copy.`);
    if (file.size > server.maxBytes) {
      throw new Refusal(
        `${file.name} is ${Math.ceil(file.size / 2 ** 20)} MB. The limit is ${server.maxBytes / 2 ** 20} MB.`,
      );
    }
    const body = new FormData();
    body.append("files", file, "photo"); // The real name travels as text, and never reaches the server's disk.
    const [path] = await (await request("/upload", { signal, method: "POST", headers: tab, body })).json();
    return { upload: path, name: file.name };
  }

  const { models, maxWords, keepMinutes } = server;
  return {
    can: (question) => question === "upload" || Object.hasOwn(server.routes, question),
    ask,
    upload,
    models,
    limits: { maxWords, keepMinutes },
  };
}
