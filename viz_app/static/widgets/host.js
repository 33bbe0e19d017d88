// The browser, as the core sees it.

import { blobOf } from "../core/bytes.js";
import { Refusal } from "../core/errors.js";
import { recall, remember } from "./storage.js";

/** @import { Host, KeptPhoto } from "../core/contracts.js" */

const [PHOTOS, KEYS] = ["sat-photos", "sat-photo-keys"];
const PHOTOS_OVER_A_RELOAD = 3; // A tab's storage holds about 5 MB.
const PHOTOS_IN_MEMORY = 8; // for the Back button

const ELSEWHERE =
  "That link is to a photo that was opened in another tab or on another device. Upload the photo to see it here.";
const DROPPED = `This tab no longer has that photo. It keeps the last ${PHOTOS_IN_MEMORY} uploads, and at most ${PHOTOS_OVER_A_RELOAD} over a reload. Upload it again.`;

/** @type {(photos: [string, KeptPhoto][], keys: string[]) => void} */
function store(photos, keys) {
  remember("sessionStorage", KEYS, keys);
  for (let count = PHOTOS_OVER_A_RELOAD; count > 0; count--)
    if (remember("sessionStorage", PHOTOS, photos.slice(-count))) return;
}

/** @returns {Host} */
export function browserHost() {
  /** @type {[string, KeptPhoto][] | undefined} */
  let known;
  // Read only when needed, which in someone else's app is never.
  const photos = () => (known ??= /** @type {[string, KeptPhoto][]} */ (recall("sessionStorage", PHOTOS) ?? []));
  /** @type {() => string[]} */
  const everKept = () => recall("sessionStorage", KEYS) ?? [];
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
    keep(photo, key = crypto.getRandomValues(new Uint32Array(1))[0].toString(36)) {
      known = [
        ...photos()
          .filter(([other]) => other !== key)
          .slice(1 - PHOTOS_IN_MEMORY),
        [key, photo],
      ];
      store(known, [...everKept(), key]);
      return key;
    },
    kept(key) {
      const photo = new Map(photos()).get(key);
      if (!photo) throw new Refusal(everKept().includes(key) ? DROPPED : ELSEWHERE);
      return photo;
    },
  };
}
