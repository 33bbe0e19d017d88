// The model as one live diagram, from the photo to the word.

import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { choiceSetting } from "../../../core/settings.js";
import { isExternal, isNone, ownTrace } from "../../../core/traces.js";
import { displayControls, modelControls } from "../../../widgets/controls.js";
import { bound, control, el, formula } from "../../../widgets/dom.js";
import { credit } from "../../../widgets/panels.js";
import { caption, transport } from "../../../widgets/player.js";
import { legend } from "../../../widgets/readouts.js";
import { explained, figure } from "../../../widgets/terms.js";
import { CELL_SETTING, releaseCell } from "../cells.js";
import { openingOnSubject } from "../subject.js";
import { diagramBoard, diagramInputs } from "./board.js";
import { momentOf } from "./moment.js";
import { paintSigned } from "./pen.js";
import { STAGES } from "./plans.js";
import { diagramSheet, diagramSlide } from "./saving.js";
import { DIAGRAM_TERMS, detailsOf, SYMBOL_ROLES, spelled, summary, UNSCORED } from "./stages.js";
import { DIAGRAM_STATE } from "./state.js";

/** @import { Content, View } from "../../../core/contracts.js" */
/** @import { Moment } from "./moment.js" */
/** @import { Details } from "./stages.js" */

/** @type {View} */
export const stepView = {
  name: "step",
  label: "The model",
  state: DIAGRAM_STATE,
  available: (state) => !state.scene.own.some(isExternal),
  entering: openingOnSubject,
  traceAt: ownTrace,
  settings: { stage: choiceSetting("stage", STAGES), cell: CELL_SETTING },
  terms: [...Object.values(DIAGRAM_TERMS), TERMS.alpha, TERMS.context, TERMS.beta, TERMS.probability, TERMS.kinds],
  slide: diagramSlide,
  async sheet(state, ask, credit) {
    const { source } = state;
    const opened = state.opened ?? (source && (await ask("open_caption", { source, trace: ownTrace(state) })));
    return diagramSheet({ ...state, opened }, credit);
  },
  build(app, scope) {
    app.keepAnswered(
      scope,
      "opened",
      "Opening the model",
      (state) => [ownTrace(state)],
      (trace) => app.canAsk("open_caption") && { trace },
      { question: "open_caption" },
    );
    const details = bound(scope, el("section.details"), diagramInputs, () => {
      const [moment, { stage }] = [momentOf(app.state), app.state];
      return stage ? opened(detailsOf(stage, moment)) : overview(moment);
    });
    const board = diagramBoard(app, scope, (stage) => {
      app.set({ stage: stage === app.state.stage ? null : stage });
      if (app.state.stage) details.scrollIntoView({ block: "nearest" });
    });
    return [
      el("div.player", caption(app, scope, ownTrace), control("transport", transport(app, scope, ownTrace))),
      board,
      control("details", details),
      !app.canAsk("open_caption") &&
        el(
          "p.note",
          "The grey boxes are vectors and scores. They need a running model, which this page does not have.",
        ),
      el(
        "div.row.spread",
        modelControls(app, scope),
        el("div.small", releaseCell(app, scope)),
        displayControls(app, scope),
      ),
      el(
        "div.under",
        legend(scope, (state) => sharedTop(state.scene.own)),
        credit(app, scope),
      ),
    ];
  },
};

/** @type {(moment: Moment) => Content} */
function overview(moment) {
  const { query, key, value } = DIAGRAM_TERMS;
  if (isNone(moment.trace)) return el("div", el("p", UNSCORED), el("p.note", summary(moment)));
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
    el("p.note", summary(moment)),
  );
}

/**
 * A formula with query, key and value in their colours.
 * @param {string} source
 */
function coloured(source) {
  const math = formula(source);
  for (const symbol of math.querySelectorAll(":is(mrow > mi, msub > mi:first-child)")) {
    const role = SYMBOL_ROLES[symbol.textContent ?? ""];
    if (role) symbol.classList.add(`sat-as-${role}`);
  }
  return math;
}

/** @type {(details: Details) => Content} */
function opened({ title, equations, meaning, figures, vectors }) {
  const few = vectors.length < 3;
  return [
    el("div", el("h2", title), el("div.equation", equations.map(coloured))),
    el(
      "div.numbers",
      el(
        few ? "div" : "div.vectors",
        vectors.map((vector) => {
          const { label, numbers, limit, tint } = vector;
          const strip = el("canvas", { role: "img", "aria-label": spelled(vector, 3) });
          paintSigned(strip, numbers, numbers.length, limit, tint);
          return el("div.vector", coloured(label), strip, few && el("span.note", spelled(vector, 2)));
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
