// The model as one live diagram: a canvas, under a button for each stage and a place to point at each map.

import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { choiceSetting } from "../../../core/settings.js";
import { onEnd, track, watch } from "../../../core/store.js";
import { gridSide, isExternal, isNone, ownTrace } from "../../../core/traces.js";
import { aspectOf, contextOf } from "../../../draw/canvas.js";
import { displayControls, modelControls } from "../../../widgets/controls.js";
import { control, el } from "../../../widgets/dom.js";
import { credit, lookOf } from "../../../widgets/panels.js";
import { caption, transport } from "../../../widgets/player.js";
import { legend } from "../../../widgets/readouts.js";
import { explained, figure } from "../../../widgets/terms.js";
import { CELL_SETTING, choosesCell, releaseCell } from "../cells.js";
import { colouredFormula } from "../roles.js";
import { paintDiagram, stageTitles } from "./paint.js";
import { ON_WHITE, paintSigned } from "./pen.js";
import { bodyOf, fitted, STAGES, TALL, TWO_ROWS, WIDE } from "./plans.js";
import { diagramSheet, diagramSlide } from "./saving.js";
import { DIAGRAM_TERMS, detailsOf, spelled, stepValues, summary, UNSCORED } from "./stages.js";

/** @import { Theme } from "./pen.js" */
/** @import { Plan, Stage } from "./plans.js" */
/** @import { Details, StepValues } from "./stages.js" */

/** @type {View} */
export const stepView = {
  name: "step",
  label: "The model",
  available: (state) => !state.scene.own.some(isExternal),
  traceAt: ownTrace,
  settings: { stage: choiceSetting("stage", STAGES), cell: CELL_SETTING },
  terms: [...Object.values(DIAGRAM_TERMS), TERMS.alpha, TERMS.context, TERMS.beta, TERMS.probability, TERMS.kinds],
  slide: diagramSlide,
  sheet: diagramSheet,
  build(app) {
    /** @type {(state: State) => object | false} */
    const request = (state) => app.canAsk("open_caption") && { trace: ownTrace(state) };
    app.keepAnswered("opened", "Opening the model", request, { question: "open_caption" });
    const details = el("section.row.spread.details", (state) => {
      const [values, { stage }] = [stepValues(state), state];
      return stage ? opened(detailsOf(stage, values)) : overview(values);
    });
    const board = diagramBoard(app, (stage) => {
      app.set({ stage: stage === app.state.stage ? null : stage });
      if (app.state.stage) details.scrollIntoView({ block: "nearest" });
    });
    return [
      el("div.row.spread.player", caption(app, ownTrace), control("transport", transport(app, ownTrace))),
      board,
      control("details", details),
      !app.canAsk("open_caption") &&
        el(
          "p.note",
          "The grey boxes are vectors and scores. They need a running model, which this page does not have.",
        ),
      el("div.row.spread", modelControls(app), el("div.small", releaseCell(app)), displayControls(app)),
      el(
        "div.row.spread.under",
        legend((state) => sharedTop(state.scene.own)),
        credit(app),
      ),
    ];
  },
};

/** @type {(values: StepValues) => Content} */
function overview(values) {
  const { query, key, value } = DIAGRAM_TERMS;
  if (isNone(values.trace)) return el("div", el("p", UNSCORED), el("p.note", summary(values)));
  return el(
    "div",
    el(
      "p",
      "For each word, a ",
      el("b.as-query", explained(query, "query")),
      " is matched against every cell’s ",
      el("b.as-key", explained(key, "key")),
      ", and the best matches hand on their ",
      el("b.as-value", explained(value, "values")),
      ". ",
      el("span.note.advice", "Point at the photo to follow a cell. Choose a stage to see its equation."),
    ),
    el("p.note", summary(values)),
  );
}

/** @type {(details: Details) => Content} */
function opened({ title, equations, meaning, figures, vectors }) {
  const few = vectors.length < 3;
  return [
    el("div", el("h2", title), el("div.row.equation", equations.map(colouredFormula))),
    el(
      "div.row.numbers",
      el(
        few ? "div" : "div.vectors",
        vectors.map((vector) => {
          const { label, numbers, limit, tint } = vector;
          const strip = el("canvas", { role: "img", "aria-label": spelled(vector, 3) });
          paintSigned(strip, numbers, numbers.length, limit, tint);
          return el("div.vector", colouredFormula(label), strip, few && el("span.note", spelled(vector, 2)));
        }),
      ),
      el(
        "p.figures",
        figures.map(([label, value, term]) => figure(label, value, term)),
      ),
    ),
    el("p", meaning),
  ];
}

/**
 * diagram.css chooses among them.
 * @type {Record<string, Plan>}
 */
const PLANS = { wide: WIDE, "two-rows": TWO_ROWS, tall: TALL };
const MAPS = /** @type {const} */ (["photo", "scores", "softmax"]);
const PULSE_MILLISECONDS = 110;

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

/** @type {(app: App, choose: (stage: Stage) => void) => HTMLElement} */
function diagramBoard(app, choose) {
  const titles = stageTitles(gridSide(app.state));
  const canvas = el("canvas", { role: "img", "data-view": "main" });
  const buttons = STAGES.map((stage) => el("button", { "aria-label": titles[stage], onclick: () => choose(stage) }));
  const maps = MAPS.map((stage) => {
    const label = `${titles[stage]}: arrow keys move between its cells`;
    return choosesCell(app, el("div", { role: "application", "aria-label": label, "data-map": stage }));
  });
  const board = el("div.diagram", canvas, buttons, maps);
  /** @type {{plan: Plan, theme: Theme} | undefined} */
  let fit;

  /** @param {State} state */
  function draw(state) {
    const values = stepValues(state);
    canvas.setAttribute("aria-label", `The model, from the photo to the word. ${summary(values)}`);
    for (const [index, stage] of STAGES.entries())
      buttons[index].setAttribute("aria-pressed", String(stage === state.stage));
    lookOf(state); // Until the board has a size, nothing is painted that would read the look.
    if (fit) paintDiagram(contextOf(canvas), canvas.width, fit.plan, values, fit.theme);
  }

  function refit() {
    if (!board.clientWidth) return;
    const plan = PLANS[getComputedStyle(canvas).getPropertyValue("--plan").trim()];
    fit = { plan, theme: themeOf(board) };
    canvas.width = Math.round(board.clientWidth * devicePixelRatio);
    canvas.height = Math.round((canvas.width * plan.height) / plan.width);
    for (const [index, stage] of STAGES.entries()) place(buttons[index], plan.cards[stage], plan);
    for (const [index, stage] of MAPS.entries())
      place(maps[index], fitted(bodyOf(plan.cards[stage]), aspectOf(app.state.scene)), plan);
    draw(app.state);
  }

  // The change waits for the next frame, because it resizes what is being observed.
  const resizing = new ResizeObserver(() => requestAnimationFrame(refit));
  const recolouring = new MutationObserver(refit);
  resizing.observe(board);
  recolouring.observe(document.body, { attributeFilter: ["class"] });
  onEnd(() => [resizing, recolouring].map((observer) => observer.disconnect()));
  watch((state) => [state.scene, state.presenting], refit);
  track(draw);
  watch(
    (state) => [state.playing && state.step],
    (step) => step !== false && pulse(buttons.slice(STAGES.indexOf("scores"))),
  );
  return board;
}

/**
 * Lights the loop's stages in the order in which they compute a word.
 * @param {HTMLElement[]} stages
 */
function pulse(stages) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const [index, stage] of stages.entries())
    stage.animate({ opacity: [0, 0.8, 0] }, { delay: index * PULSE_MILLISECONDS, duration: 3 * PULSE_MILLISECONDS });
}
