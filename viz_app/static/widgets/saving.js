// The Save menu. PNG and JSON are made here; the other kinds are drawn by a back end that can.

import { fromBase64 } from "../core/bytes.js";
import { Refusal } from "../core/errors.js";
import { isVeiled } from "../core/lesson.js";
import { linkScreen } from "../core/links.js";
import { hashOf } from "../core/screen.js";
import { sharedTraces } from "../core/traces.js";
import { creditOf, fileName } from "../core/wording.js";
import { drawWordGrid } from "../draw/grid.js";
import { drawSlide } from "../draw/slide.js";
import { button, el, fill } from "./dom.js";
import { download } from "./download.js";
import { myLessonItems } from "./mylesson.js";

/** @import { App, Ask, Saved, Scope } from "../core/contracts.js" */

/** @type {(canvas: HTMLCanvasElement) => Promise<Blob>} */
const pngOf = (canvas) =>
  new Promise((resolve, reject) =>
    canvas.toBlob((blob) =>
      blob ? resolve(blob) : reject(new Refusal("This browser cannot draw a picture that large.")),
    ),
  );

/**
 * What a back end needs in order to draw the screen's own figure.
 * @type {(app: App, saved: Saved, suffix: string) => object}
 */
function exportQuestion(
  app,
  { rows, own, shared, top, labels = [], coverage = false, glimpses = false, perWord },
  suffix,
) {
  const { scene, model, colours, smooth, opacity } = app.state;
  const { example, photo, sentence, beam, ...screen } = app.screen();
  const look = { colours, smooth, opacity, scale: perWord ? "word" : "shared", top, labels, glimpses };
  const traces = { own: own ?? scene.own, shared: suffix === "html" ? (shared ?? sharedTraces(app.state)) : rows };
  return { scene: { photo: scene.photo, ...traces }, model, suffix, view: { look, coverage, screen } };
}

/** @typedef {{label: string, kind: string, suffix: string, subject?: string, make: (ask: Ask) => BlobPart | Promise<BlobPart>}} Offer */

/**
 * The files that the screen can be saved as, each fixed at what is shown now.
 * @type {(app: App) => Offer[]}
 */
function offers(app) {
  const { state, data } = app;
  if (isVeiled(state)) return [];
  const view = app.viewNamed(state.view);
  const [slide, found] = [view.slide(state, data), view.saved?.(state)];
  const credit = view.photoless ? "" : creditOf(state, data);
  /** @type {Offer[]} */
  const list = slide
    ? [
        {
          label: "This view as a 16:9 slide, PNG",
          kind: "slide",
          suffix: "png",
          subject: slide.subject,
          make: async () => pngOf(await drawSlide(slide, state, credit)),
        },
      ]
    : [];
  const { sheet } = view;
  if (sheet)
    list.push({
      label: "Every word, PNG",
      kind: "words",
      suffix: "png",
      make: async (ask) => pngOf(await sheet(state, ask, credit)),
    });
  if (!found) return list;

  const single = found.rows.length === 1;
  const saved = { perWord: single && state.scale === "word", ...found };
  const subject = single ? saved.rows[0].model.name : undefined;
  /** @type {(label: string, kind: string, suffix: string) => Offer} */
  const drawnElsewhere = (label, kind, suffix) => {
    const question = exportQuestion(app, saved, suffix);
    return {
      label,
      kind,
      suffix,
      subject,
      make: async (ask) => fromBase64(await ask("export", question)),
    };
  };
  if (!sheet)
    list.push({
      label: "Every word, PNG",
      kind: "words",
      suffix: "png",
      subject,
      make: () => pngOf(drawWordGrid(saved, state, credit)),
    });
  if (app.backend.can("export")) {
    list.push(drawnElsewhere("Every word, SVG", "words", "svg"), drawnElsewhere("Every word, PDF", "words", "pdf"));
    if (single) list.push(drawnElsewhere("Animation, GIF", "animation", "gif"));
    // A saved viewer has no model, so an experiment must say which traces stand for it.
    if (!view.needs || saved.own) list.push(drawnElsewhere("Working viewer, HTML", "viewer", "html"));
  }
  const lines = () => saved.rows.map((trace) => `${JSON.stringify({ ...trace, photo: state.scene.photo })}\n`).join("");
  return [...list, { label: "Trace, JSON", kind: "trace", suffix: "json", subject, make: lines }];
}

/** @type {(app: App, embed: boolean) => Promise<void>} */
async function copyLink(app, embed) {
  const screen = linkScreen(app);
  const link = location.href.split("#")[0] + hashOf(embed ? { ...screen, embed: "true" } : screen);
  const text = embed
    ? el("iframe", { src: link, title: "Show, Attend and Tell", width: "100%", height: 640, style: "border:0" })
        .outerHTML
    : link;
  try {
    await navigator.clipboard.writeText(text);
    app.set({ notice: embed ? "The code is copied. Paste it into your page’s HTML." : "The link is copied." });
  } catch {
    prompt("Copy this", text); // Plain HTTP has no clipboard, and a frame may be denied it.
  }
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function saveMenu(app, scope) {
  let saves = 0;
  const items = el("div.items");
  /** @type {(label: string, action: () => unknown) => HTMLElement} */
  const item = (label, action) =>
    button(label, () => {
      menu.open = false;
      action();
    });
  /** @param {Offer} offer */
  function save({ label, kind, suffix, subject, make }) {
    const { scene, view } = app.state;
    const name = fileName(
      [!app.viewNamed(view).photoless && scene.name.replace(/\.\w+$/, ""), view, subject, kind],
      suffix,
    );
    // Each save has a channel of its own, so that a second does not cancel the first.
    app.run(`save ${++saves}`, `Saving: ${label}`, make, (file) => download([file], name));
  }
  /** @param {string} label */
  function saveNow(label) {
    const offer = offers(app).find((each) => each.label === label);
    if (offer) save(offer);
  }
  function list() {
    app.set({ playing: false });
    const { example } = app.state;
    fill(
      items,
      offers(app).map(({ label }) => item(label, () => saveNow(label))),
      example !== null && [
        item("Copy link", () => copyLink(app, false)),
        item("Copy code to embed", () => copyLink(app, true)),
      ],
      app.state.photo !== null && el("p.note", "A link cannot carry your own photo to someone else. Send a file."),
      myLessonItems(app, item, menu),
    );
  }
  const menu = el("details.menu", el("summary.button", { onclick: list }, "Save"), items);
  scope.watch(
    (state) => [state.view, state.scene, state.lesson],
    () => (menu.open = false),
  );
  document.addEventListener(
    "pointerdown",
    ({ target }) => menu.contains(/** @type {Node} */ (target)) || (menu.open = false),
  );
  document.addEventListener("keydown", (event) => event.key === "Escape" && (menu.open = false));
  return menu;
}
