// The photo with a map over it.

import { shapeOf, traceGrid } from "../core/maps.js";
import { clamp } from "../core/numbers.js";
import { track, watch } from "../core/store.js";
import { thingsOf } from "../core/summary.js";
import { shownOverview, shownStep, shownWord } from "../core/traces.js";
import { creditOf, describeStep } from "../core/wording.js";
import { paintStep } from "../draw/attention.js";
import { aspectOf, paintPhoto } from "../draw/canvas.js";
import { keptPictures } from "../draw/kept.js";
import { markCell } from "../draw/marks.js";
import { REGION } from "../draw/palettes.js";
import { paintSummary } from "../draw/summary.js";
import { el, listen, synced } from "./dom.js";

export const LARGE = 960; // a canvas's long side, in its own pixels
export const MEDIUM = 560;
export const SMALL = 420;
export const THUMBNAIL = 160;

const FULL_SCREEN = 1920;

/**
 * Those sizes suit a projector. A small laptop cannot show so many pixels, and is slow to draw them.
 * @type {(size: number) => number}
 */
const forThisScreen = (size) =>
  Math.round(
    size * clamp((Math.max(window.screen.width, window.screen.height) * devicePixelRatio) / FULL_SCREEN, 0.7, 1),
  );

/** @type {(state: State) => unknown[]} */
export const lookOf = (state) => [state.scene, state.smooth, state.colours, state.opacity];

/**
 * The photo with `paint` over it, drawn again whenever anything that it reads has changed.
 * @type {(name: string, size: number, label: string | ((state: State) => string), paint?: Painter) => HTMLCanvasElement}
 */
export function photoPanel(name, size, label, paint) {
  const canvas = el("canvas.photo", { role: "img", "data-view": name });
  track((state) => {
    const context = paintPhoto(canvas, state.scene, forThisScreen(size));
    canvas.setAttribute("aria-label", typeof label === "string" ? label : label(state));
    paint?.(context, state);
  });
  return canvas;
}

/** @typedef {(state: State) => [trace: Trace, step: number]} WordAt */

/** @type {(wordAt: WordAt, top: (state: State) => number) => Painter} */
export const wordPainter = (wordAt, top) => (context, state) => paintStep(context, ...wordAt(state), top(state), state);

/**
 * The map of any word of any trace.
 * @type {(name: string, size: number, wordAt: WordAt, top: (state: State) => number) => HTMLCanvasElement}
 */
export const stepPanel = (name, size, wordAt, top) =>
  photoPanel(name, size, (state) => describeStep(...wordAt(state)), wordPainter(wordAt, top));

/**
 * The map of the word being shown. Pointing at it picks a cell, which lights up the words that looked there.
 * @type {(app: App, panel: {name: string, size: number, traceAt: (state: State) => Trace, top: (state: State) => number, overviewAt?: typeof shownOverview}) => HTMLCanvasElement}
 */
export function attentionPanel(app, { name, size, traceAt, top, overviewAt = shownOverview }) {
  const pictures = keptPictures();
  /** @type {(context: Context, state: State, step: number) => void} */
  const paint = (context, state, step) =>
    pictures.paint(context, `${step} ${top(state)}`, () => paintStep(context, traceAt(state), step, top(state), state));
  const scratch = el("canvas");
  watch(
    (state) => [traceAt(state), ...lookOf(state)],
    (trace) =>
      pictures.drawAhead(trace.words.length, (step) => {
        const state = { ...app.state, step, preview: null, overview: null };
        paint(paintPhoto(scratch, state.scene, forThisScreen(size)), state, step);
      }),
  );
  /** @param {State} state */
  function label(state) {
    if (!overviewAt(state)) return describeStep(...shownWord(traceAt)(state));
    const outlined = overviewAt(state) === "summary" ? thingsOf(traceAt(state)).map(({ name }) => `“${name}”`) : [];
    return outlined.length ? `The photo, with outlines for ${outlined.join(", ")}` : "The photo";
  }
  const canvas = photoPanel(name, size, label, (context, state) => {
    const [trace, overview] = [traceAt(state), overviewAt(state)];
    lookOf(state); // A kept picture is copied without reading the look, on which it depends all the same.
    if (overview === "summary") pictures.paint(context, "summary", () => paintSummary(context, trace, state));
    else if (!overview) paint(context, state, shownStep(state, trace));
    if (state.cell !== null) markCell(context, state.cell, traceGrid(trace), REGION);
  });
  return pointable(app, canvas);
}

/** @type {(canvas: Element, point: {clientX: number, clientY: number}, grid: Grid) => number} */
export function cellAt(canvas, { clientX, clientY }, grid) {
  const [box, { rows, columns }] = [canvas.getBoundingClientRect(), shapeOf(grid)];
  /** @type {(share: number, count: number) => number} */
  const index = (share, count) => clamp(Math.floor(share * count), 0, count - 1);
  return index((clientY - box.top) / box.height, rows) * columns + index((clientX - box.left) / box.width, columns);
}

/**
 * A cell's number means another place on another grid, so a scene of mixed grids has no pointing.
 * @type {(state: State) => boolean}
 */
const sharesGrid = ({ scene }) => new Set(scene.own.map((trace) => JSON.stringify(traceGrid(trace)))).size === 1;

/** @type {(app: App, canvas: HTMLCanvasElement) => HTMLCanvasElement} */
function pointable(app, canvas) {
  /** @type {(event: PointerEvent) => void} */
  const point = (event) => {
    if (sharesGrid(app.state)) app.set({ cell: cellAt(canvas, event, traceGrid(app.state.scene.own[0])) });
  };
  // A finger cannot hover, so a tap's cell stays until the next touch. A stroke that scrolls has no pointerup.
  canvas.addEventListener("pointermove", (event) => event.pointerType === "touch" || point(event));
  canvas.addEventListener("pointerup", point);
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || app.set({ cell: null }));
  listen(document, "touchstart", () => app.state.cell === null || app.set({ cell: null }));
  return canvas;
}

/**
 * Tells an element's style the photo's shape, as --aspect.
 * @type {(element: HTMLElement) => HTMLElement}
 */
export const shaped = (element) => synced(element, (state) => ({ "--aspect": aspectOf(state.scene) }));

/**
 * A picture that shrinks to the height which its row has left.
 * @type {(canvas: HTMLCanvasElement) => HTMLElement}
 */
export const fitted = (canvas) => shaped(el("div.fitted", canvas));

/** @type {(app: App) => HTMLElement} */
export const credit = (app) => el("span.note.clip", (state) => creditOf(state, app.data));

/**
 * The layout of the views with one large photo: it stands on the left, over its legend and credit.
 * @type {(app: App, canvas: Content, key: Content, ...side: Content[]) => HTMLElement}
 */
export function stage(app, canvas, key, ...side) {
  return el("div.stage", el("div.picture", canvas, el("div.row.spread.under", key, credit(app))), el("div.side", side));
}
