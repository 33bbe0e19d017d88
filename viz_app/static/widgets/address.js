// Keeping the address and the screen the same.

import { followLink, linkScreen, placeOf } from "../core/links.js";
import { hashOf, readHash } from "../core/screen.js";
import { listen } from "./dom.js";

/** @import { App, Scope } from "../core/contracts.js" */

// Safari refuses more than 100 changes in 30 seconds. After a burst, such as a drag, a change waits for a pause.
const [BURST, BURST_MILLISECONDS, PAUSE_MILLISECONDS] = [30, 30_000, 500];

/**
 * The root's `data-address` is the address that the page has dealt with, and "" while it has one to write.
 * @type {(app: App, scope: Scope, root: HTMLElement) => void}
 */
export function keepAddress(app, scope, root) {
  let timer = 0;
  /** @type {number[]} */
  let writes = [];
  /** @type {string | null} */
  let place = null;
  /** @type {string | null} */
  let unwritten = null;

  /** @type {(method: "pushState" | "replaceState", hash: string | null) => void} */
  function write(method, hash) {
    if (hash === null) return;
    history[method](null, "", location.href.split("#")[0] + hash);
    root.dataset.address = location.hash;
    unwritten = null;
    writes.push(performance.now());
  }

  scope.watch(
    (state) => [state.linkPending ? null : hashOf(linkScreen(app))],
    (hash) => {
      clearTimeout(timer);
      const before = place;
      place = hash && placeOf(readHash(hash));
      // A link stays as it is until it has opened, so that a reload tries it again.
      if (hash === null) return (unwritten = null);
      // An embedded view leaves the Back button to the page that holds it.
      if (before !== null && place !== before && !app.state.embedded) {
        write("replaceState", unwritten);
        return write("pushState", hash);
      }
      writes = writes.filter((time) => time > performance.now() - BURST_MILLISECONDS);
      if (writes.length < BURST || before === null) return write("replaceState", hash);
      [unwritten, root.dataset.address] = [hash, ""];
      timer = setTimeout(() => write("replaceState", hash), PAUSE_MILLISECONDS);
    },
  );
  root.dataset.address = location.hash;
  listen(scope, window, "popstate", () => {
    followLink(app, readHash(location.hash));
    root.dataset.address = location.hash;
  });
}
