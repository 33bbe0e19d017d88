// The browser, as the core sees it.

import { blobOf } from "../core/bytes.js";
import { Refusal } from "../core/errors.js";

/** @import { Host, KeptPhoto } from "../core/contracts.js" */

const STORAGE_KEY = "sat-photos";
const PHOTOS_OVER_A_RELOAD = 3; // A tab's storage holds about 5 MB.
const PHOTOS_IN_MEMORY = 8; // for the Back button

/** @returns {Host} */
export function browserHost() {
  /** @type {[string, KeptPhoto][]} */
  let photos = [];
  try {
    photos = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  } catch {
    // A sandboxed frame has no storage.
  }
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
    keep(photo) {
      const key = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
      photos = [...photos.slice(1 - PHOTOS_IN_MEMORY), [key, photo]];
      for (let count = PHOTOS_OVER_A_RELOAD; count > 0; count--) {
        try {
          sessionStorage.setItem(STORAGE_KEY, JSON.stringify(photos.slice(-count)));
          break;
        } catch {
          // Too large: keep fewer.
        }
      }
      return key;
    },
    kept: (key) => new Map(photos).get(key) ?? null,
  };
}
