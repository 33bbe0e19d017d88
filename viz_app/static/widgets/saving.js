// The Save menu.

import { watch } from "../core/store.js";
import { fileName } from "../core/wording.js";
import { button, el, fill, listen, onEscape } from "./dom.js";
import { download } from "./download.js";
import { myLessonItems } from "./mylesson.js";
import { KINDS, offersOf } from "./offers.js";
import { copyLink } from "./sharing.js";

import "../styles/saving.css";

/** @import { Offer } from "./offers.js" */

/** @type {(offer: Offer) => string} */
const labelOf = ({ kind, suffix }) => `${KINDS[kind]}, ${suffix.toUpperCase()}`;

/** @type {(app: App, channel: string, label: string) => void} */
function save(app, channel, label) {
  const offer = offersOf(app).find((each) => labelOf(each) === label);
  if (!offer) return;
  const { scene, view } = app.state;
  const photo = !app.viewNamed(view).photoless && scene.name.replace(/\.\w+$/, "");
  const name = fileName([photo, view, offer.subject, offer.kind], offer.suffix);
  app.run(channel, `Saving: ${label}`, offer.make, (file) => download([file], name));
}

/** @type {(app: App) => HTMLElement} */
export function saveMenu(app) {
  let saves = 0;
  const [files, others] = [el("div.files"), el("div.others")];
  /** @type {(label: string, action: () => unknown, name?: string) => HTMLElement} */
  function item(label, action, name) {
    function choose() {
      menu.open = false;
      opener.focus();
      action();
    }
    return button(label, choose, { "aria-label": name });
  }
  // Each save has a channel of its own, so that a second does not cancel the first.
  /** @type {(offer: Offer) => HTMLElement} */
  const format = (offer) =>
    item(offer.suffix.toUpperCase(), () => save(app, `save ${++saves}`, labelOf(offer)), labelOf(offer));
  function listFiles() {
    const offers = offersOf(app);
    const listed = String(offers.map(labelOf));
    if (files.dataset.listed === listed) return; // or the focus would be lost
    files.dataset.listed = listed;
    fill(
      files,
      [...new Set(offers.map(({ kind }) => kind))].map((kind) =>
        el("div", el("span", KINDS[kind]), offers.filter((offer) => offer.kind === kind).map(format)),
      ),
      offers.length === 0 && el("p.note", "Nothing can be saved until the view shows all of its results."),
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
  watch(
    (state) => [state.view, state.openings, state.lesson],
    () => (menu.open = false),
  );
  watch(
    (state) => [state.status],
    () => menu.open && listFiles(),
  );
  listen(document, "pointerdown", ({ target }) => {
    if (!menu.contains(/** @type {Node} */ (target))) menu.open = false;
  });
  onEscape(() => {
    const wasOpen = menu.open;
    if (menu.contains(document.activeElement)) opener.focus();
    menu.open = false;
    return wasOpen;
  });
  return menu;
}
