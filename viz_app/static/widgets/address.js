// Keeping the address and the screen the same.

import { followLink, linkScreen, placeOf } from "../core/links.js";
import { hashOf, readHash } from "../core/screen.js";
import { listen } from "./dom.js";

/** @import { App, Scope } from "../core/contracts.js" */

// Safari refuses more than 100 changes in 30 seconds. After a burst, such as a drag, a change waits for a pause.
const [BURST, BURST_MILLISECONDS, PAUSE_MILLISECONDS] = [30, 30_000, 500];
const CHECK_MILLISECONDS = 200;

/**
 * Opens the link in the address, and from then on writes the screen to it. Resolves to whether the link opened.
 * The root's `data-address` is the address that the page has dealt with, and "" while it has one to write.
 * @type {(app: App, scope: Scope, root: HTMLElement) => Promise<boolean>}
 */
export function keepAddress(app, scope, root) {
  let timer = 0;
  /** @type {number[]} */
  let writes = [];
  /** What Back would leave. Null after a link, whose entry in the history the next write replaces. */
  let place = /** @type {string | null} */ (null);
  let unwritten = /** @type {string | null} */ (null);
  /** The link that is opening. It stays in the address, so that a reload tries it again. */
  let opening = /** @type {object | null} */ (null);
  const screenHash = () => hashOf(linkScreen(app));

  /** @type {(method: "pushState" | "replaceState", hash: string) => void} */
  function write(method, hash) {
    history[method](null, "", location.href.split("#")[0] + hash);
    root.dataset.address = location.hash;
    unwritten = null;
    writes.push(performance.now());
  }

  /** @param {string} hash */
  function update(hash) {
    clearTimeout(timer);
    const before = place;
    place = placeOf(readHash(hash));
    // An embedded view leaves the Back button to the page that holds it.
    if (before !== null && place !== before && !app.state.embedded) {
      if (unwritten) write("replaceState", unwritten);
      return write("pushState", hash);
    }
    writes = writes.filter((time) => time > performance.now() - BURST_MILLISECONDS);
    if (writes.length < BURST || before === null) return write("replaceState", hash);
    [unwritten, root.dataset.address] = [hash, ""];
    timer = setTimeout(() => write("replaceState", hash), PAUSE_MILLISECONDS);
  }

  async function follow() {
    const link = readHash(location.hash);
    clearTimeout(timer);
    [opening, place, unwritten, root.dataset.address] = [link, null, null, location.hash];
    const loading = followLink(app, link);
    const before = screenHash();
    const opened = await loading;
    if (opening !== link) return false;
    opening = null;
    // A link that failed stays until the screen changes.
    if (opened || screenHash() !== before) update(screenHash());
    return opened;
  }

  const first = location.hash.length > 1 ? follow() : Promise.resolve(false);
  scope.watch(
    () => [screenHash()],
    (hash) => opening || update(hash),
  );
  listen(scope, window, "popstate", follow);
  // Gradio erases the fragment when "Use via API" opens or closes, and no event reports that.
  const check = setInterval(() => location.hash || opening || write("replaceState", screenHash()), CHECK_MILLISECONDS);
  scope.onEnd(() => clearInterval(check));
  return first;
}
