// A caption's attention as one matrix: a row for each word, and a column for each cell.

import { mapsOf } from "../../../core/maps.js";
import { gridSide, ownTrace, shownStep } from "../../../core/traces.js";
import { contextOf, newCanvas, paintValues } from "../../../draw/canvas.js";
import { attentionPalette, legendGround } from "../../../draw/palettes.js";
import { ROLE_COLOURS } from "../../../draw/roles.js";
import { ACCENT, writeLine } from "../../../draw/sheet.js";
import { el } from "../../../widgets/dom.js";
import { caption, pin } from "../../../widgets/player.js";

/** @import { App, Context, Scope } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */

/**
 * One pixel for each number, in the legend's colours. True colours have no scale, and then it is drawn in heat.
 * @type {(canvas: HTMLCanvasElement, state: State, top: number) => HTMLCanvasElement}
 */
function paintMatrix(canvas, state, top) {
  const maps = mapsOf(ownTrace(state));
  const context = contextOf(Object.assign(canvas, { width: maps[0].length, height: maps.length }));
  context.fillStyle = legendGround(state.colours);
  context.fillRect(0, 0, canvas.width, canvas.height);
  paintValues(context, maps.flat(), canvas.width, top, attentionPalette(state.colours, state.opacity));
  return canvas;
}

/** @type {(app: App, scope: Scope, top: (state: State) => number, markedCell: (state: State) => number) => HTMLElement} */
export function attentionMatrix(app, scope, top, markedCell) {
  const canvas = el("canvas", {
    role: "img",
    "data-view": "matrix",
    "aria-label": "Attention, with a row for each word and a column for each cell",
    onclick(event) {
      const box = canvas.getBoundingClientRect();
      pin(app, Math.min(canvas.height - 1, Math.floor(((event.clientY - box.top) / box.height) * canvas.height)));
    },
  });
  const numbers = el("div.matrix-cells", canvas);
  scope.watch(
    (state) => [ownTrace(state), top(state), state.colours, state.opacity],
    () => paintMatrix(canvas, app.state, top(app.state)),
  );
  scope.watch(
    (state) => [ownTrace(state), shownStep(state, ownTrace(state)), markedCell(state)],
    ({ words }, step, cell) => {
      const place = { rows: words.length, row: step, column: (cell + 0.5) / canvas.width };
      for (const [name, value] of Object.entries(place)) numbers.style.setProperty(`--${name}`, String(value));
    },
  );
  return el(
    "div.matrix",
    el("span.note.as-query", "queries"),
    el("span.note.as-key", `keys: ${gridSide(app.state) ** 2} cells`),
    caption(app, scope, ownTrace),
    numbers,
  );
}

/** @type {(context: Context, width: number, height: number, state: State, top: number, markedCell: number) => void} */
export function drawMatrix(context, width, height, state, top, markedCell) {
  const trace = ownTrace(state);
  const step = shownStep(state, trace);
  const [left, line] = [0.28 * width, height / trace.words.length];
  const matrix = paintMatrix(newCanvas(1, 1), state, top);
  context.imageSmoothingEnabled = false;
  context.drawImage(matrix, left, 0, width - left, height);
  for (const [row, word] of trace.words.entries()) {
    const lettering = { size: Math.min(28, 0.8 * line), bold: row === step, align: /** @type {const} */ ("right") };
    writeLine(
      context,
      word,
      left - 10,
      (row + 0.5) * line,
      row === step ? { ...lettering, colour: ACCENT } : lettering,
    );
  }
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 3, fillStyle: ROLE_COLOURS.key });
  context.strokeRect(left, step * line, width - left, line);
  for (const y of [0, height - 14])
    context.fillRect(left + ((markedCell + 0.5) / matrix.width) * (width - left) - 4, y, 8, 14);
}
