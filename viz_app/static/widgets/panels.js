// The photo with a map over it.

import { shapeOf, traceGrid } from "../core/maps.js";
import { clamp } from "../core/numbers.js";
import { thingsOf } from "../core/summary.js";
import { shownOverview, shownStep } from "../core/traces.js";
import { creditOf, describeStep } from "../core/wording.js";
import { paintSteeredStep } from "../draw/attention.js";
import { aspectOf, paintPhoto } from "../draw/canvas.js";
import { keptPictures } from "../draw/kept.js";
import { markCell } from "../draw/marks.js";
import { REGION } from "../draw/palettes.js";
import { paintSummary } from "../draw/summary.js";
import { el, listen, synced } from "./dom.js";

/** @import { App, Content, Context, Scope } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Grid, Trace } from "../core/types.js" */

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
 * Redraws the photo and calls `draw(context, ...values)` when the selected values, or the look, change.
 * @type {<T extends unknown[]>(app: App, scope: Scope, panel: {name: string, size: number, label?: string}, select?: (state: State) => [...T], draw?: NoInfer<(context: Context, ...values: T) => unknown>) => HTMLCanvasElement}
 */
export function photoPanel(app, scope, { name, size, label }, select, draw) {
  const canvas = el("canvas.photo", { role: "img", "data-view": name, "aria-label": label });
  scope.watch(
    (state) => [...lookOf(state), ...(select?.(state) ?? [])],
    () => {
      const context = paintPhoto(canvas, app.state.scene, forThisScreen(size));
      if (select) draw?.(context, ...select(app.state));
    },
  );
  return canvas;
}

/**
 * The map of the word being shown. Pointing at it picks a cell, which lights up the words that looked there.
 * @type {(app: App, scope: Scope, panel: {name: string, size: number, traceAt: (state: State) => Trace, top: (state: State) => number, overviewAt?: typeof shownOverview}) => HTMLCanvasElement}
 */
export function attentionPanel(app, scope, { name, size, traceAt, top, overviewAt = shownOverview }) {
  /** @type {(state: State) => [Trace, number, number, number | null, State["overview"]]} */
  const select = (state) => [
    traceAt(state),
    shownStep(state, traceAt(state)),
    top(state),
    state.cell,
    overviewAt(state),
  ];
  const pictures = keptPictures();
  /** @type {(context: Context, trace: Trace, step: number, scaleTop: number) => void} */
  const paint = (context, trace, step, scaleTop) =>
    pictures.paint(context, `${step} ${scaleTop}`, () => paintSteeredStep(context, trace, step, scaleTop, app.state));
  const scratch = el("canvas");
  scope.watch(
    (state) => [traceAt(state), ...lookOf(state)],
    (trace) =>
      pictures.startAgain(trace.words.length, (step) => {
        const context = paintPhoto(scratch, app.state.scene, forThisScreen(size));
        paint(context, trace, step, top({ ...app.state, step, preview: null, overview: null }));
      }),
  );
  scope.onEnd(pictures.clear);
  const canvas = photoPanel(app, scope, { name, size }, select, (context, trace, step, scaleTop, cell, overview) => {
    if (overview === "summary") pictures.paint(context, "summary", () => paintSummary(context, trace, app.state));
    else if (!overview) paint(context, trace, step, scaleTop);
    if (cell !== null) markCell(context, cell, traceGrid(trace), REGION);
    const outlined = overview === "summary" ? thingsOf(trace).map(({ name }) => `“${name}”`) : [];
    const whole = outlined.length ? `The photo, with outlines for ${outlined.join(", ")}` : "The photo";
    context.canvas.setAttribute("aria-label", overview ? whole : describeStep(trace, step));
  });
  return pointable(app, scope, canvas);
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

/** @type {(app: App, scope: Scope, canvas: HTMLCanvasElement) => HTMLCanvasElement} */
function pointable(app, scope, canvas) {
  /** @type {(event: PointerEvent) => void} */
  const point = (event) => {
    if (sharesGrid(app.state)) app.set({ cell: cellAt(canvas, event, traceGrid(app.state.scene.own[0])) });
  };
  // A finger cannot hover, so a tap's cell stays until the next touch. A stroke that scrolls has no pointerup.
  canvas.addEventListener("pointermove", (event) => event.pointerType === "touch" || point(event));
  canvas.addEventListener("pointerup", point);
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || app.set({ cell: null }));
  listen(scope, document, "touchstart", () => app.state.cell === null || app.set({ cell: null }));
  return canvas;
}

/**
 * Tells an element's style the photo's shape, as --aspect.
 * @type {(scope: Scope, element: HTMLElement) => HTMLElement}
 */
export const shaped = (scope, element) => synced(scope, element, (state) => ({ "--aspect": aspectOf(state.scene) }));

/**
 * A picture that shrinks to the height which its row has left.
 * @type {(scope: Scope, canvas: HTMLCanvasElement) => HTMLElement}
 */
export const fitted = (scope, canvas) => shaped(scope, el("div.fitted", canvas));

/** @type {(app: App, scope: Scope) => HTMLElement} */
export const credit = (app, scope) =>
  synced(scope, el("span.note.clip"), (state) => ({ text: creditOf(state, app.data) }));

/**
 * The layout of the views with one large photo: it stands on the left, over its legend and credit.
 * @type {(app: App, scope: Scope, canvas: Content, key: Content, ...side: Content[]) => HTMLElement}
 */
export function stage(app, scope, canvas, key, ...side) {
  return el(
    "div.stage",
    el("div.picture", canvas, el("div.row.spread.under", key, credit(app, scope))),
    el("div.side", side),
  );
}
