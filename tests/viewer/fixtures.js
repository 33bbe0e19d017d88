// An app with made-up traces, and a back end whose answers the test hands out.

import { createApp } from "../../viz_app/static/core/app.js";
import { VIEWS } from "../../viz_app/static/views/index.js";

export function trace(name, sentence = "a cat sits", decoding = {}) {
  const words = [...sentence.split(" "), "<end>"];
  const hard = name === "hard";
  return {
    words,
    text: sentence,
    alpha: words.map(() => Array.from({ length: 14 }, () => Array(14).fill(1 / 196))),
    location: hard ? words.map(() => 0) : null,
    beta: words.map(() => 0.5),
    log_prob: words.map(() => -1),
    unknown: words.map(() => false),
    alternatives: words.map((word) => [[word, 0.4]]),
    model: { name, attention: hard ? "hard" : "soft", lam: hard ? 0 : Number(name.slice(5)) },
    decoding: { beam: 3, seed: null, sentence: null, steering: [], ...decoding },
  };
}

export const MODELS = ["soft-0", "soft-1", "hard"];

const lineup = {
  none: [],
  sweeps: [{ name: "soft", models: MODELS.slice(0, 2) }],
  soft: MODELS.slice(0, 2),
  hard: ["hard"],
  lambdas: MODELS.slice(0, 2),
  labels: {},
};

/** `captions` has the sentence of any model that does not say "a cat sits". */
export function scene(name, decoding, captions = {}) {
  const own = MODELS.map((model) => trace(model, captions[model], decoding));
  return { name, photo: null, own, shared: own, lineup };
}

/** `asked` lists the questions so far, each with `resolve` and `reject`. */
export function testApp({ lesson = [], live = true, captions, photos = new Map(), own = [] } = {}) {
  const asked = [];
  const backend = {
    can: () => live,
    ask: (question, values) => new Promise((resolve, reject) => asked.push({ question, values, resolve, reject })),
    upload: async ({ name }) => ({ upload: name }),
    models: MODELS,
    limits: { maxWords: 60 },
  };
  const host = {
    withImage: async (found) => ({ ...found }),
    prefersStill: () => false,
    keep: (checksum, upload) => photos.set(checksum, { ...photos.get(checksum), ...upload }),
    uploads: () => photos,
  };
  const examples = [...own, ...["cat", "dog", "cow"].map((id) => ({ id }))];
  const data = {
    defaultModel: "soft-0",
    examples,
    opening: "cat",
    scenes: { cat: scene("cat", {}, captions) },
    lesson,
  };
  return { app: createApp({ data, backend, views: VIEWS, host }), asked, photos };
}

/** A file whose content arrives within the same turn of the event loop. */
export const file = (name, content = name) => ({
  name,
  text: async () => content,
  arrayBuffer: async () => new TextEncoder().encode(content).buffer,
});

/** Uploads a file, and answers with every model's caption. */
export async function upload({ app, asked }, name, content) {
  const shown = app.showFile(file(name, content));
  await settled();
  asked.pop().resolve(scene(name));
  await shown;
}

export const settled = () => new Promise((resolve) => setImmediate(resolve));
