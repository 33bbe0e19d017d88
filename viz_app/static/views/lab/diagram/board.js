// The diagram on the page: one canvas, under a button for each stage and a place to point at each map.

import { gridSide, ownTrace, shownStep } from "../../../core/traces.js";
import { aspectOf, contextOf } from "../../../draw/canvas.js";
import { el } from "../../../widgets/dom.js";
import { lookOf } from "../../../widgets/panels.js";
import { choosesCell, followedCell } from "../cells.js";
import { momentOf } from "./moment.js";
import { paintDiagram, stageTitles } from "./paint.js";
import { ON_WHITE } from "./pen.js";
import { bodyOf, fitted, STAGES, TALL, WIDE } from "./plans.js";
import { summary } from "./stages.js";

/** @import { App, Scope } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Theme } from "./pen.js" */
/** @import { Box, Plan, Stage } from "./plans.js" */

const NARROWEST_WIDE = 740; // in CSS pixels
const MAPS = /** @type {const} */ (["photo", "scores", "softmax"]);
const PULSE_MILLISECONDS = 110;

/**
 * What the diagram's numbers depend on.
 * @type {(state: State) => [unknown, ...unknown[]]}
 */
export const diagramInputs = (state) => [
  ownTrace(state),
  shownStep(state, ownTrace(state)),
  followedCell(state),
  state.opened,
  state.stage,
];

/** @type {(element: HTMLElement, box: Box, plan: Plan) => void} */
function place(element, [x, y, across, down], { width, height }) {
  const [left, top, wide, high] = [x / width, y / height, across / width, down / height].map((n) => `${100 * n}%`);
  Object.assign(element.style, { left, top, width: wide, height: high });
}

/** @type {(element: Element) => Theme} */
function themeOf(element) {
  const style = getComputedStyle(element);
  const colours = Object.keys(ON_WHITE).map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return Object.fromEntries(colours);
}

/** @type {(app: App, scope: Scope, choose: (stage: Stage) => void) => HTMLElement} */
export function diagramBoard(app, scope, choose) {
  const titles = stageTitles(gridSide(app.state));
  const canvas = el("canvas", { role: "img", "data-view": "main" });
  const buttons = STAGES.map((stage) =>
    el("button", { type: "button", "aria-label": titles[stage], onclick: () => choose(stage) }),
  );
  const maps = MAPS.map((stage) => {
    const label = `${titles[stage]}: arrow keys move between its cells`;
    return choosesCell(app, el("div", { role: "application", "aria-label": label, "data-map": stage }));
  });
  const board = el("div.diagram", canvas, buttons, maps);
  /** @type {{plan: Plan, theme: Theme} | undefined} */
  let fit;

  function draw() {
    const moment = momentOf(app.state);
    canvas.setAttribute("aria-label", `The model, from the photo to the word. ${summary(moment)}`);
    for (const [index, stage] of STAGES.entries())
      buttons[index].setAttribute("aria-pressed", String(stage === app.state.stage));
    if (fit) paintDiagram(contextOf(canvas), canvas.width, fit.plan, moment, fit.theme);
  }

  function refit() {
    if (!board.clientWidth) return;
    const plan = board.clientWidth < NARROWEST_WIDE ? TALL : WIDE;
    fit = { plan, theme: themeOf(board) };
    canvas.width = Math.round(board.clientWidth * devicePixelRatio);
    canvas.height = Math.round((canvas.width * plan.height) / plan.width);
    for (const [index, stage] of STAGES.entries()) place(buttons[index], plan.cards[stage], plan);
    for (const [index, stage] of MAPS.entries())
      place(maps[index], fitted(bodyOf(plan.cards[stage]), aspectOf(app.state.scene)), plan);
    draw();
  }

  // The change waits for the next frame, because it resizes what is being observed.
  const resizing = new ResizeObserver(() => requestAnimationFrame(refit));
  const recolouring = new MutationObserver(refit);
  resizing.observe(board);
  recolouring.observe(document.body, { attributeFilter: ["class"] });
  scope.onEnd(() => [resizing, recolouring].map((observer) => observer.disconnect()));
  scope.watch((state) => [state.scene], refit);
  scope.watch((state) => [...lookOf(state), ...diagramInputs(state)], draw);
  scope.watch(
    (state) => [state.playing && state.step],
    (step) => step !== false && pulse(buttons.slice(STAGES.indexOf("scores"))),
  );
  return board;
}

/**
 * Lights the loop's stages in turn, in the order in which they compute a word.
 * @param {HTMLElement[]} stages
 */
function pulse(stages) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const [index, stage] of stages.entries())
    stage.animate({ opacity: [0, 0.8, 0] }, { delay: index * PULSE_MILLISECONDS, duration: 3 * PULSE_MILLISECONDS });
}
