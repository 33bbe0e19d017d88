// The browser, as the core sees it.

import { blobOf } from "../core/bytes.js";
import { Refusal } from "../core/errors.js";
import { recall, remember } from "./storage.js";

const STORAGE_KEY = "sat-uploads";
const UPLOADS_IN_STORAGE = 3; // A tab's storage holds about 5 MB.
const UPLOADS_IN_MEMORY = 8;

/** @returns {Host} */
export function browserHost() {
  /** @type {Map<string, Upload> | undefined} */
  let known;
  // Read only when needed, which in someone else's app is never.
  const uploads = () => (known ??= new Map(recall("sessionStorage", STORAGE_KEY)));
  return {
    async withImage(scene) {
      if (!scene.photo) return { ...scene };
      // A bitmap's pixels go when its scene does. An <img>'s stay in the browser's caches, and fifty photos add up.
      try {
        return { ...scene, image: await createImageBitmap(blobOf(scene.photo)) };
      } catch {
        throw new Refusal(`The photo in ${scene.name} is damaged.`);
      }
    },
    prefersStill: () => matchMedia("(prefers-reduced-motion: reduce)").matches,
    uploads,
    keep(checksum, upload) {
      // Earlier files that never got a caption are dropped, so that they do not push out those that did.
      const others = [...uploads()].filter(([other, { scene }]) => other !== checksum && scene);
      known = new Map(others.slice(1 - UPLOADS_IN_MEMORY)).set(checksum, {
        source: null,
        ...uploads().get(checksum),
        ...upload,
      });
      for (let count = UPLOADS_IN_STORAGE; count > 0; count--)
        if (remember("sessionStorage", STORAGE_KEY, [...known].slice(-count))) return;
    },
  };
}
