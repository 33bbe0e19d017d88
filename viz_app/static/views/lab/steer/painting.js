// Painting a region on the photo, and taking a stroke back.

import { mapsOf } from "../../../core/maps.js";
import { range, sum } from "../../../core/numbers.js";
import { REGIONS, regionCells } from "../../../core/regions.js";
import { gridSide, isNone, ownTrace } from "../../../core/traces.js";
import { isThing } from "../../../core/words.js";
import { button, control, el, synced } from "../../../widgets/dom.js";
import { cellAt } from "../../../widgets/panels.js";

/**
 * The noun that attends most to the region, if one gives it more than an even map would, or else the chosen word.
 * @type {(state: State, region: number[]) => number}
 */
export function nounInRegion(state, region) {
  const trace = ownTrace(state);
  const attention = mapsOf(trace).map((map) => sum(region.map((cell) => map[cell])));
  const nouns = [...trace.words.keys()].filter((step) => isThing(trace.words[step]));
  const [best] = nouns.sort((a, b) => attention[b] - attention[a]);
  return !isNone(trace) && attention[best] > region.length ? best : state.step;
}

/** @type {(app: App, painted: number[]) => void} */
function repaint(app, painted) {
  const { painted: before, strokes } = app.state;
  if (String(painted) === String(before)) return app.set({ draft: null });
  app.set({ draft: null, painted, strokes: [...strokes, before], step: nounInRegion(app.state, painted), picked: [] });
}

/** @type {(app: App, canvas: HTMLCanvasElement) => HTMLCanvasElement} */
export function paintable(app, canvas) {
  const side = gridSide(app.state);
  /** @type {PointerEvent | null} */
  let last = null;
  /** @type {(a: number, b: number) => boolean} */
  const near = (a, b) => Math.abs((a % side) - (b % side)) + Math.abs(Math.floor(a / side) - Math.floor(b / side)) <= 1;

  /** @type {(from: PointerEvent, to: PointerEvent) => number[]} */
  function brushed(from, to) {
    // A quick stroke reports few points, so the line between them is filled in.
    const centres = range(2 * side + 1).map((part) => {
      const [clientX, clientY] = /** @type {const} */ (["clientX", "clientY"]).map(
        (axis) => from[axis] + ((to[axis] - from[axis]) * part) / (2 * side),
      );
      return cellAt(canvas, { clientX, clientY }, side);
    });
    const before = app.state.draft ?? app.state.painted;
    return range(side * side).filter((cell) => before.includes(cell) || centres.some((centre) => near(cell, centre)));
  }

  canvas.classList.add("sat-paintable");
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId);
    last = event;
    app.set({ draft: brushed(event, event) });
  });
  canvas.addEventListener("pointermove", (event) => {
    if (last?.pointerId !== event.pointerId) return;
    app.set({ draft: brushed(last, event) });
    last = event;
  });
  canvas.addEventListener("pointerup", (event) => {
    if (last?.pointerId !== event.pointerId) return;
    repaint(app, brushed(last, event));
    last = null;
  });
  // A second finger zooms the page, and the browser then cancels the stroke.
  canvas.addEventListener("pointercancel", () => {
    last = null;
    app.set({ draft: null });
  });
  return canvas;
}

/** @type {(app: App) => HTMLElement} */
export function paintTools(app) {
  const undo = button("Undo", () => {
    const { strokes } = app.state;
    app.set({ painted: strokes.at(-1) ?? [], strokes: strokes.slice(0, -1), picked: [] });
  });
  const clear = button("Clear", () => repaint(app, []));
  synced(undo, (state) => ({ disabled: state.strokes.length === 0 }));
  synced(clear, (state) => ({ disabled: state.painted.length === 0 }));
  const halves = Object.keys(REGIONS).map((name) =>
    button(name, () => repaint(app, regionCells(name, gridSide(app.state)))),
  );
  return control("paint", el("div.row.small.paint-tools", halves, undo, clear));
}
