// Keeping the address and the screen the same.

import { followLink, linkScreen, placeOf } from "../core/links.js";
import { hashOf, readHash } from "../core/screen.js";

/** @import { App, Scope } from "../core/contracts.js" */

const WRITE_AFTER_MILLISECONDS = 300; // Safari refuses more than a few changes a second.

/** @type {(app: App, scope: Scope) => void} */
export function keepAddress(app, scope) {
  let timer = 0;
  let arriving = 0;
  let place = placeOf(linkScreen(app));
  /** @type {(method: "pushState" | "replaceState", hash: string) => void} */
  const write = (method, hash) => history[method](null, "", location.href.split("#")[0] + hash);
  /** @type {(() => void) | null} */
  let pending = null;

  scope.watch(
    () => [hashOf(linkScreen(app))],
    (hash) => {
      clearTimeout(timer);
      const before = place;
      place = placeOf(readHash(hash));
      // An embedded view leaves the Back button to the page that holds it.
      if (place !== before && !arriving && !app.state.embedded) {
        pending?.();
        pending = null;
        return write("pushState", hash);
      }
      pending = () => {
        pending = null;
        write("replaceState", hash);
      };
      timer = setTimeout(pending, WRITE_AFTER_MILLISECONDS);
    },
  );
  addEventListener("popstate", async () => {
    clearTimeout(timer);
    pending = null;
    arriving++;
    await followLink(app, readHash(location.hash));
    arriving--;
  });
}
