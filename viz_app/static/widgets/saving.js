// The Save menu.

import { Refusal } from "../core/errors.js";
import { isLoading } from "../core/jobs.js";
import { isViewHidden } from "../core/lesson.js";
import { fileName } from "../core/wording.js";
import { button, el, fill, listen, onEscape } from "./dom.js";
import { download } from "./download.js";
import { myLessonItems } from "./mylesson.js";
import { KINDS, offersOf } from "./offers.js";
import { copyLink } from "./sharing.js";

import "../styles/saving.css";

/** @import { App, Scope } from "../core/contracts.js" */
/** @import { Offer } from "./offers.js" */

/** @type {(offer: Offer) => string} */
const labelOf = ({ kind, suffix }) => `${KINDS[kind]}, ${suffix.toUpperCase()}`;

/** @type {(app: App) => Promise<void>} */
async function completed(app) {
  const scope = app.scope();
  while (isLoading(app.state))
    await new Promise((resolve) =>
      scope.watch(
        (state) => [isLoading(state)],
        (loading) => loading || resolve(null),
      ),
    );
  scope.end();
}

/**
 * Saves the view once all of its results have arrived.
 * @type {(app: App, channel: string, label: string) => void}
 */
function save(app, channel, label) {
  const placeOf = () => `${app.state.view} ${app.state.openings}`;
  const place = placeOf();
  /** @type {Offer | undefined} */
  let offer;
  let name = "";
  app.run(
    channel,
    `Saving: ${label}`,
    async (ask) => {
      // A second try saves what the first was asked for, wherever the visitor has gone since.
      if (offer) return offer.make(ask);
      await completed(app);
      if (placeOf() !== place) throw new Refusal("Nothing was saved, because you left before the view was complete.");
      offer = offersOf(app).find((each) => labelOf(each) === label);
      if (!offer) throw new Refusal("Nothing was saved, because some of the view’s results did not arrive.");
      const { scene, view } = app.state;
      const photo = !app.viewNamed(view).photoless && scene.name.replace(/\.\w+$/, "");
      name = fileName([photo, view, offer.subject, offer.kind], offer.suffix);
      return offer.make(ask);
    },
    (file) => download([file], name),
  );
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function saveMenu(app, scope) {
  let saves = 0;
  const [files, others] = [el("div.files"), el("div.others")];
  /** @type {(label: string, action: () => unknown) => HTMLElement} */
  const item = (label, action) =>
    button(label, () => {
      menu.open = false;
      opener.focus();
      action();
    });
  /** @param {Offer} offer */
  function format(offer) {
    // Each save has a channel of its own, so that a second does not cancel the first.
    const element = item(offer.suffix.toUpperCase(), () => save(app, `save ${++saves}`, labelOf(offer)));
    element.setAttribute("aria-label", labelOf(offer));
    return element;
  }
  function listFiles() {
    const offers = offersOf(app);
    const waiting = !offers.length && !isViewHidden(app.state);
    const listed = String([waiting, offers.map(labelOf)]);
    if (files.dataset.listed === listed) return; // or the focus would be lost
    files.dataset.listed = listed;
    fill(
      files,
      [...new Set(offers.map(({ kind }) => kind))].map((kind) =>
        el("div", el("span", KINDS[kind]), offers.filter((offer) => offer.kind === kind).map(format)),
      ),
      waiting && el("p.note", "Nothing can be saved until the view has all of its results."),
    );
  }
  function list() {
    app.set({ playing: false });
    listFiles();
    fill(
      others,
      !app.component &&
        (app.state.example ?? app.state.photo) !== null &&
        item("Copy link", () => copyLink(app, false)),
      // No other page has this tab's uploads.
      !app.component && app.state.example !== null && item("Copy code to embed", () => copyLink(app, true)),
      myLessonItems(app, item, menu),
    );
  }
  const opener = el("summary.button", { onclick: list }, "Save");
  const menu = el("details.menu.saving", opener, el("div.items", files, others));
  scope.watch(
    (state) => [state.view, state.openings, state.lesson],
    () => (menu.open = false),
  );
  scope.watch(
    (state) => [state.status],
    () => menu.open && listFiles(),
  );
  listen(scope, document, "pointerdown", ({ target }) => {
    if (!menu.contains(/** @type {Node} */ (target))) menu.open = false;
  });
  onEscape(scope, () => {
    const wasOpen = menu.open;
    if (menu.contains(document.activeElement)) opener.focus();
    menu.open = false;
    return wasOpen;
  });
  return menu;
}
