// The files that the screen can be saved as. PNG and JSON are made here; the rest are drawn by a back end that can.

import { fromBase64 } from "../core/bytes.js";
import { Refusal } from "../core/errors.js";
import { isComplete } from "../core/jobs.js";
import { isViewHidden } from "../core/lesson.js";
import { thingsOf } from "../core/summary.js";
import { sharedTraces } from "../core/traces.js";
import { creditOf } from "../core/wording.js";
import { drawSummarySheet, drawWordGrid } from "../draw/grid.js";
import { drawSlide } from "../draw/slide.js";

/** @import { Screen } from "../core/screen.js" */

/** What a file can hold, by the word for it in the file's name. */
export const KINDS = {
  slide: "This view as a 16:9 slide",
  summary: "Summary picture",
  words: "Every word",
  animation: "Animation",
  viewer: "Working viewer",
  trace: "Trace",
};

/** @typedef {{kind: keyof typeof KINDS, suffix: string, subject?: string, make: (ask: Ask) => BlobPart | Promise<BlobPart>}} Offer */

/** @type {(drawing: Promise<HTMLCanvasElement>) => Promise<Blob>} */
async function pngOf(drawing) {
  const canvas = await drawing;
  const blob = await new Promise((resolve) => canvas.toBlob(resolve));
  if (!blob) throw new Refusal("This browser cannot draw a picture that large.");
  return blob;
}

/**
 * Each holds the state as it is now. A view that lacks a result offers nothing, so no file is saved with a part missing.
 * @type {(app: App) => Offer[]}
 */
export function offersOf(app) {
  const { state, data } = app;
  if (isViewHidden(state) || !isComplete(state)) return [];
  const view = app.viewNamed(state.view);
  const [slide, saved, { sheet }] = [view.slide(state, data), view.saved?.(state), view];
  const credit = view.photoless ? "" : creditOf(state, data);
  /** @type {Offer[]} */
  const offers = [];
  if (slide) {
    const make = () => pngOf(drawSlide(slide, state, credit));
    offers.push({ kind: "slide", suffix: "png", subject: slide.subject, make });
  }
  if (sheet) offers.push({ kind: "words", suffix: "png", make: (ask) => pngOf(sheet(state, ask, credit)) });
  return saved ? [...offers, ...traceOffers(app, describedBy(app, saved, credit), credit)] : offers;
}

/**
 * Every file is made from these traces, and each carries all that the screen said of it: its name, the photo's
 * credit, and the screen itself with its scale. So no kind of file can say less than another.
 * @type {(app: App, saved: Saved, credit: string) => Saved & {screen: Screen, shared: Trace[]}}
 */
function describedBy(app, saved, credit) {
  const { state } = app;
  // These keys say how the traces were got, and a saved file has the traces themselves.
  const { example, photo, sentence, beam, ...shown } = app.screen();
  const screen = { ...shown, ...saved.screen };
  /** @type {(trace: Trace) => Trace} */
  const described = (trace) => {
    const label = saved.labels?.[saved.rows.indexOf(trace)] ?? trace.label;
    return { ...trace, label, credit, screen: { ...screen, top: String(saved.top) } };
  };
  return {
    perWord: saved.rows.length === 1 && state.scale === "word",
    ...saved,
    screen,
    rows: saved.rows.map(described),
    own: saved.own?.map(described),
    shared: (saved.shared ?? sharedTraces(state)).map((trace) => ({ ...trace, credit })),
  };
}

/** @type {(app: App, saved: ReturnType<typeof describedBy>, credit: string) => Offer[]} */
function traceOffers(app, saved, credit) {
  const { state } = app;
  const { scene, model, colours, smooth, opacity } = state;
  const { rows, top, screen, lab, coverage, glimpses, perWord } = saved;
  const single = rows.length === 1;
  const subject = single ? rows[0].model.name : undefined;
  const look = { colours, smooth, opacity, scale: perWord ? "word" : "shared", top, glimpses };

  /** @type {(kind: Offer["kind"], suffix: string, make: Offer["make"]) => Offer} */
  const offer = (kind, suffix, make) => ({ kind, suffix, subject, make });
  /** @type {(kind: Offer["kind"], ...suffixes: string[]) => Offer[]} */
  const drawnElsewhere = (kind, ...suffixes) =>
    (app.backend.can("export") ? suffixes : []).map((suffix) =>
      offer(kind, suffix, async (ask) => {
        const own = saved.own ?? scene.own.map((trace) => ({ ...trace, credit }));
        const [shared, view] =
          kind === "viewer" ? [saved.shared, { screen, lab }] : [rows, { look, coverage, summary: kind === "summary" }];
        return fromBase64(await ask("export", { scene: { photo: scene.photo, own, shared }, model, suffix, view }));
      }),
    );

  const summary = [
    offer("summary", "png", () => pngOf(drawSummarySheet(saved, state))),
    ...drawnElsewhere("summary", "svg", "pdf"),
  ];
  return [
    ...(single && thingsOf(rows[0]).length ? summary : []),
    offer("words", "png", () => pngOf(drawWordGrid(saved, state))),
    ...drawnElsewhere("words", "svg", "pdf"),
    ...(single ? drawnElsewhere("animation", "gif") : []),
    // A saved viewer has no model, so an experiment must say which traces stand for it.
    ...(!app.viewNamed(state.view).needs || saved.own ? drawnElsewhere("viewer", "html") : []),
    offer("trace", "json", () => rows.map((row) => `${JSON.stringify({ ...row, photo: scene.photo })}\n`).join("")),
  ];
}
