// Asking the server, through Gradio's queue.

import { Refusal } from "../core/errors.js";

/** @import { Backend } from "../core/contracts.js" */

/** @typedef {{routes: Record<string, number>, models: string[], maxBytes: number, maxWords: number, keepMinutes: number}} Server */

/** @type {(server: Server) => Backend} */
export function gradioBackend(server) {
  const root = `${(/** @type {any} */ (window).gradio_config?.root ?? location.origin).replace(/\/$/, "")}/gradio_api`;

  /** @type {(path: string, options: RequestInit) => Promise<Response>} */
  async function request(path, options) {
    const response = await fetch(root + path, { credentials: "include", ...options }).catch((error) => {
      throw options.signal?.aborted
        ? error
        : new Error("The server cannot be reached. Check the connection and try again.");
    });
    if (response.ok) return response;
    if (response.status === 503) throw new Error("The server is busy: its queue is full. Try again in a minute.");
    const text = await response.text();
    let detail = text;
    try {
      detail = JSON.parse(text).detail;
    } catch {
      // Gradio sends some refusals as bare text.
    }
    throw new Error(`The server refused that (${response.status}): ${String(detail).slice(0, 300)}`);
  }

  /** @type {(response: Response) => AsyncGenerator<any>} */
  async function* events(response) {
    const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
    }
  }

  // Each question has a session of its own, so abandoning it frees its place in the queue and disturbs no other.
  /** @type {Backend["ask"]} */
  async function ask(name, question, { signal, onPlace }) {
    const session = crypto.getRandomValues(new Uint32Array(4)).join("");
    await request("/queue/join", {
      signal,
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ data: [JSON.stringify(question)], fn_index: server.routes[name], session_hash: session }),
    });
    let outcome = null;
    for await (const event of events(await request(`/queue/data?session_hash=${session}`, { signal }))) {
      if (event.msg === "estimation") onPlace(event.rank);
      if (event.msg === "process_starts") onPlace(null);
      if (event.msg === "process_completed") outcome = event;
    }
    if (outcome?.success) return JSON.parse(outcome.output.data[0]);
    const reason = outcome?.output?.error;
    if (reason && !/try again/i.test(reason)) throw new Refusal(reason);
    throw new Error(reason ?? "The server could not answer. Its console says why.");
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
    const [path] = await (await request("/upload", { signal, method: "POST", body })).json();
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
