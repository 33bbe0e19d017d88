// Choosing one cell of the photo, by pointer or by keyboard.

import { mapsOf, peakOf } from "../../core/maps.js";
import { clamp } from "../../core/numbers.js";
import { customSetting, wholeNumber } from "../../core/settings.js";
import { gridSide, isNone, ownTrace, shownStep } from "../../core/traces.js";
import { button, control, synced } from "../../widgets/dom.js";
import { cellAt } from "../../widgets/panels.js";

export const CELL_SETTING = customSetting(
  "chosenCell",
  (text, state) => wholeNumber(text, 0, gridSide(state) ** 2 - 1),
  String,
  { least: 0, most: 195 },
);

/**
 * The chosen cell, or else the one that a word attends to most. Without attention, that is a middle one.
 * @type {(state: State, step: number) => number}
 */
export function keptCell(state, step) {
  const map = mapsOf(ownTrace(state))[step];
  return state.chosenCell ?? (isNone(ownTrace(state)) ? (map.length + gridSide(state)) >> 1 : map.indexOf(peakOf(map)));
}

/** @type {(state: State) => number} */
export const followedCell = (state) => state.cell ?? keptCell(state, shownStep(state, ownTrace(state)));

/**
 * Pointing at `element`, which covers the grid, follows a cell. A click, a tap or an arrow key keeps it.
 * @type {<E extends HTMLElement>(app: App, element: E) => E}
 */
export function choosesCell(app, element) {
  const side = gridSide(app.state);
  element.tabIndex = 0;
  element.classList.add("sat-chooses-cell");
  element.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch") app.set({ cell: cellAt(element, event, side) });
  });
  element.addEventListener("pointerleave", () => app.set({ cell: null }));
  element.addEventListener("click", (event) => app.set({ chosenCell: cellAt(element, event, side) }));
  // A click must not take the focus, or the arrow keys would stop moving through the words.
  element.addEventListener("mousedown", (event) => event.preventDefault());
  element.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    if (!move) return;
    event.preventDefault();
    const cell = followedCell(app.state);
    const [row, column] = [Math.floor(cell / side), cell % side].map((at, axis) => clamp(at + move[axis], 0, side - 1));
    app.set({ chosenCell: row * side + column, cell: null });
  });
  return element;
}

/** @type {(app: App) => HTMLElement} */
export function releaseCell(app) {
  const element = button("Follow the most attended cell", () => app.set({ chosenCell: null }));
  synced(element, (state) => ({ hidden: state.chosenCell === null }));
  return control("release", element);
}
