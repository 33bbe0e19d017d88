// Keeping the address and the screen the same.

import { followLink, linkScreen, placeOf } from "../core/links.js";
import { hashOf, readHash } from "../core/screen.js";
import { watch } from "../core/store.js";
import { every, listen } from "./dom.js";

const CHECK_MILLISECONDS = 200;

/**
 * Opens the link in the address, and from then on writes the screen to it. Resolves to whether the link opened.
 * The root's `data-address` is the address that the page has dealt with.
 * @type {(app: App, root: HTMLElement) => Promise<boolean>}
 */
export function keepAddress(app, root) {
  /** The present history entry's photo and view. Null after a link, whose entry the next write replaces. */
  let place = /** @type {string | null} */ (null);
  /** The link that is opening. It stays in the address, so that a reload tries it again. */
  let opening = /** @type {object | null} */ (null);
  const screenHash = () => hashOf(linkScreen(app));

  /** @param {string} hash */
  function write(hash) {
    const before = place;
    place = placeOf(readHash(hash));
    root.dataset.address = hash;
    // An embedded view leaves the Back button to the page that holds it.
    const method = before !== null && place !== before && !app.state.embedded ? "pushState" : "replaceState";
    try {
      history[method](null, "", location.href.split("#")[0] + hash);
    } catch {
      // Browsers refuse too many changes in a row, as during a drag. The check below writes the last one.
    }
  }

  async function follow() {
    const link = readHash(location.hash);
    [opening, place, root.dataset.address] = [link, null, location.hash];
    const loading = followLink(app, link);
    const before = screenHash();
    const opened = await loading;
    if (opening !== link) return false;
    opening = null;
    // A link that failed stays until the screen changes.
    if (opened || screenHash() !== before) write(screenHash());
    return opened;
  }

  const first = location.hash.length > 1 ? follow() : Promise.resolve(false);
  watch(
    () => [screenHash()],
    (hash) => opening || write(hash),
  );
  listen(window, "popstate", follow);
  // Gradio erases the fragment when "Use via API" opens or closes, and no event reports that.
  every(CHECK_MILLISECONDS, () => opening || location.hash === root.dataset.address || write(screenHash()));
  return first;
}
