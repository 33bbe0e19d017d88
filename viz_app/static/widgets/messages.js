// What the page is waiting for, what it has done, and what went wrong.

import { bound, button, el, synced } from "./dom.js";
import { bringIntoSight } from "./modes.js";

/** @import { App, Scope } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */

const [NOTICE_MILLISECONDS, MILLISECONDS_PER_LETTER] = [3000, 50];

/** @type {(app: App, scope: Scope, root: HTMLElement) => HTMLElement[]} */
export function messages(app, scope, root) {
  /** @type {(state: State) => string | null | undefined} */
  const waiting = (state) => Object.values(state.status).find(Boolean);
  const element = el(
    "div.messages",
    synced(scope, el("p.status", { role: "status" }), (state) => ({ text: waiting(state) && `${waiting(state)}…` })),
    synced(scope, el("p.notice", { "aria-live": "polite" }), (state) => ({ text: state.notice })),
    bound(
      scope,
      el("p.row.error", { role: "alert" }),
      (state) => [state.error, state.retry],
      (error, retry) =>
        error && [
          el("span", error),
          retry && button("Try again", retry, { "data-primary": true }),
          button("Close", () => app.fail(null)),
        ],
    ),
  );
  let timer = 0;
  const expire = () => app.set({ notice: null });
  scope.watch(
    (state) => [waiting(state), state.notice, state.error],
    (work, notice, error) => {
      clearTimeout(timer);
      if (notice) timer = setTimeout(expire, NOTICE_MILLISECONDS + MILLISECONDS_PER_LETTER * notice.length);
      root.toggleAttribute("data-busy", Boolean(work));
      if (!app.component && (work || notice || error)) bringIntoSight(element);
    },
  );
  return [element, el("div.probe")];
}
