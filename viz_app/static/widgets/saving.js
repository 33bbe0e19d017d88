// The Save menu.

import { sharedTraces } from "../core/traces.js";
import { button, el, fill } from "./dom.js";

/** @import { App, Saved, Scope } from "../core/contracts.js" */

/** @type {Record<string, string>} */
const FILE_KINDS = {
  png: "Figure, PNG",
  svg: "Figure, SVG",
  pdf: "Figure, PDF",
  gif: "Animation, GIF",
  html: "Working viewer, HTML",
  json: "Trace, JSON",
};

/** @type {(parts: BlobPart[], name: string) => void} */
export function download(parts, name) {
  const href = URL.createObjectURL(new Blob(parts));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(app: App, saved: Saved, suffix: string) => void} */
function save(app, { rows, own = app.state.scene.own, coverage }, suffix) {
  const {
    view,
    scene: { name, photo },
  } = app.state;
  const [model, compare] = [rows[0].model.name, rows.length > 1 ? (coverage ? "lambda" : "all") : null];
  const file = `${name
    .replace(/\.\w+$/, "")
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 60)}-${view}.${suffix}`;
  if (suffix === "json")
    return download(
      rows.map((trace) => `${JSON.stringify({ ...trace, photo })}\n`),
      file,
    );
  const question = {
    scene: { photo, own, shared: compare && suffix !== "html" ? rows : sharedTraces(app.state) },
    model,
    suffix,
    compare,
  };
  app.run(
    "export",
    `Drawing the ${suffix.toUpperCase()}`,
    (ask) => ask("export", question),
    (encoded) => download([Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0))], file),
  );
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function saveMenu(app, scope) {
  const savedNow = () => app.viewNamed(app.state.view).saved?.(app.state);
  const items = el("div.items");
  const list = () => {
    const saved = savedNow();
    const kinds = Object.keys(FILE_KINDS).filter((suffix) => app.backend.can("export") || suffix === "json");
    fill(
      items,
      saved &&
        kinds.map((suffix) =>
          button(FILE_KINDS[suffix], () => {
            menu.open = false;
            save(app, saved, suffix);
          }),
        ),
    );
  };
  const menu = el("details.menu", el("summary.button", { onclick: list }, "Save"), items);
  scope.watch(
    (state) => [state.view],
    () => (menu.open = false),
  );
  return menu;
}
