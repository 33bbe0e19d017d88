// What the page is waiting for, what it has done, and what went wrong.

import { watch } from "../core/store.js";
import { button, el, every } from "./dom.js";
import { bringIntoSight } from "./modes.js";

const [NOTICE_MILLISECONDS, MILLISECONDS_PER_LETTER] = [3000, 50];

/** @type {(app: App, root: HTMLElement) => HTMLElement[]} */
export function messages(app, root) {
  /** @type {(state: State) => string | null | undefined} */
  const waiting = (state) => Object.values(state.status).find(Boolean);
  const element = el(
    "div.messages",
    el("p.status", { role: "status" }, (state) => waiting(state) && `${waiting(state)}…`),
    el("p.notice", { "aria-live": "polite" }, (state) => state.notice),
    el(
      "p.row.error",
      { role: "alert" },
      ({ error, retry }) =>
        error && [
          el("span", error),
          retry && button("Try again", retry, { "data-primary": true }),
          button("Close", () => app.fail(null)),
        ],
    ),
  );
  watch(
    (state) => [waiting(state), state.notice, state.error],
    (work, notice, error) => {
      if (notice) every(NOTICE_MILLISECONDS + MILLISECONDS_PER_LETTER * notice.length, () => app.set({ notice: null }));
      root.toggleAttribute("data-busy", Boolean(work));
      if (!app.component && (work || notice || error)) bringIntoSight(element);
    },
  );
  return [element, el("div.probe")];
}
