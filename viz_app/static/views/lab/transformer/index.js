// The encoder's self-attention beside the decoder's cross-attention: two uses of one idea.

import { TERMS } from "../../../core/glossary.js";
import { mapsOf, sharedTop } from "../../../core/maps.js";
import { range } from "../../../core/numbers.js";
import { wholeSetting } from "../../../core/settings.js";
import { gridSide, isHard, ownTrace, shownStep } from "../../../core/traces.js";
import { cellName, describeHalf, percent } from "../../../core/wording.js";
import { paintAttention, paintStep } from "../../../draw/attention.js";
import { markCell } from "../../../draw/marks.js";
import { ROLE_COLOURS } from "../../../draw/roles.js";
import { displayControls, field, modelControls } from "../../../widgets/controls.js";
import { bound, control, el, fill, formula } from "../../../widgets/dom.js";
import { credit, MEDIUM, photoPanel, THUMBNAIL } from "../../../widgets/panels.js";
import { halfReadout, legend } from "../../../widgets/readouts.js";
import { explained } from "../../../widgets/terms.js";
import { CELL_SETTING, choosesCell, followedCell } from "../cells.js";
import { openingOnSubject } from "../subject.js";
import { attentionMatrix, drawMatrix } from "./matrix.js";
import { farShare, readingOf } from "./reading.js";
import { TRANSFORMER_STATE } from "./state.js";

/** @import { App, Content, Context, Scope, Term, View } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Trace } from "../../../core/types.js" */
/** @import { Role } from "../../../draw/roles.js" */

/** @satisfies {Record<string, Term>} */
const OWN_TERMS = {
  self: {
    name: "Self-attention",
    meaning:
      "Cells attend to cells. In each of the encoder’s layers, every cell reads from all the others and adds what it read to its own vector. That is why a cell of grass can know about the dog.",
  },
  cross: {
    name: "Cross-attention",
    meaning:
      "One sequence attends to another: here, words attend to cells. This is the paper’s attention, and a Transformer’s decoder reads its encoder in the same way.",
  },
  layer: {
    name: "Layer",
    meaning: "One round of self-attention. The encoder has several, and each works on what the one before it made.",
  },
  head: {
    name: "Head",
    meaning:
      "A layer attends several times at once, each time with its own queries, keys and values. Each of those is a head. “All” is their mean.",
  },
  token: {
    name: "Class token",
    meaning:
      "One more vector that the encoder keeps for the photo as a whole. It has no place on the photo, so the map shows how the rest of the attention is shared.",
  },
  query: { name: "Query", meaning: "A vector that says what the reader is looking for." },
  key: {
    name: "Key",
    meaning: "A vector that says what a cell has to offer. The better it fits the query, the higher the cell’s score.",
  },
  value: { name: "Value", meaning: "The vector that is read from a cell, in proportion to the cell’s weight." },
  dot: {
    name: "Scaled dot product",
    meaning:
      "A Transformer’s score: multiply the query and the key number by number, and add up. Dividing by √d, where d is their length, keeps the softmax from being too sharp.",
  },
  additive: {
    name: "Additive score",
    meaning:
      "The paper’s score: add the query to the key, squash the sum with tanh, and reduce it to one number with the learned vector v.",
  },
};

/** @type {Record<string, Role>} */
const ROLE_OF_SYMBOL = { Q: "query", q: "query", K: "key", k: "key", V: "value", a: "value" };

/** @type {(state: State) => number} */
const crossTop = (state) => sharedTop(state.scene.own);

/**
 * Each cell is a question for the back end, so merely pointing at a cell or a word does not change it.
 * @type {(state: State) => number}
 */
const readerOf = (state) => followedCell({ ...state, cell: null, preview: null });

/** @type {(state: State) => ReturnType<typeof readingOf> | null} */
const shownReading = ({ self_attention, layer, head }) => self_attention && readingOf(self_attention, layer, head);

/** @type {View} */
export const transformerView = {
  name: "transformer",
  label: "Transformer",
  state: TRANSFORMER_STATE,
  inLab: true,
  still: true,
  needs: ["self_attention"],
  traceAt: ownTrace,
  entering: openingOnSubject,
  settings: {
    cell: CELL_SETTING,
    layer: wholeSetting("layer", 1, 99),
    head: wholeSetting("head", 1, 99),
  },
  terms: [...Object.values(OWN_TERMS), TERMS.alpha, TERMS.beta, TERMS.uniform, TERMS.half],
  saved: (state) => ({ rows: [ownTrace(state)], labels: ["Cross-attention"], top: crossTop(state), perWord: false }),
  drawQuestion: (context, state) => markReader(context, state, "query"),
  slide,
  build(app, scope) {
    app.keepAnswered(
      scope,
      "self_attention",
      "Reading the encoder",
      (state) => [readerOf(state), state.model],
      (cell, model) => ({ cell, model }),
    );
    return [
      el("div.bridge", selfCard(app, scope), crossCard(app, scope)),
      el("div.row.spread", modelControls(app, scope), displayControls(app, scope), credit(app, scope)),
    ];
  },
};

/**
 * The chosen cell asks in the encoder, and is asked in the decoder.
 * @type {(context: Context, state: State, role: Role) => void}
 */
function markReader(context, state, role) {
  markCell(context, readerOf(state), gridSide(state), "#fff");
  context.save();
  context.fillStyle = ROLE_COLOURS[role];
  const [side, cell] = [gridSide(state), readerOf(state)];
  context.scale(context.canvas.width / side, context.canvas.height / side);
  context.fillRect((cell % side) + 0.25, Math.floor(cell / side) + 0.25, 0.5, 0.5);
  context.restore();
}

/** @type {(context: Context, state: State) => void} */
function paintReading(context, state) {
  const reading = shownReading(state);
  if (reading) paintAttention(context, reading.map, reading.top, state);
  markReader(context, state, "query");
}

/** @type {(context: Context, state: State) => void} */
function paintWord(context, state) {
  paintStep(context, ownTrace(state), shownStep(state, ownTrace(state)), crossTop(state), state);
  markReader(context, state, "key");
}

/** @type {(state: State) => [number, State["self_attention"], number | null, number | null]} */
const readingValues = (state) => [readerOf(state), state.self_attention, state.layer, state.head];

/** @type {(app: App, scope: Scope) => HTMLElement} */
function selfCard(app, scope) {
  const label = "The cells that the chosen cell read. Arrow keys choose another cell.";
  const canvas = photoPanel(app, scope, { name: "self", size: MEDIUM, label }, readingValues, (context) =>
    paintReading(context, app.state),
  );
  const findings = bound(scope, el("div.reach"), readingValues, () => {
    const reading = shownReading(app.state);
    return (
      reading && [
        el(
          "p.half",
          el("b", percent(farShare(reading.map, readerOf(app.state)))),
          " of what it read from cells came from beyond its neighbours. That is how a thing leaks into other cells.",
        ),
        el("p.note", "The ", explained(OWN_TERMS.token, "class token"), ` took ${percent(reading.token)}.`),
      ]
    );
  });
  return el(
    "section.card",
    el("h2", el("span", "Encoder: ", explained(OWN_TERMS.self, "self-attention")), el("span.note", "Choose any cell.")),
    el(
      "div.pair",
      el(
        "div.pictured",
        choosesCell(app, canvas),
        legend(scope, (state) => shownReading(state)?.top ?? 4),
      ),
      el("div.beside", layerSlider(app, scope), headChoice(app, scope), findings),
    ),
    bound(
      scope,
      control("equations", el("div.roles")),
      (state) => [cellName(readerOf(state), gridSide(state))],
      (cell) =>
        roles(OWN_TERMS.dot, ['"softmax"({QK^⊤}÷{√d})V'], {
          query: `from ${cell}`,
          key: "from every cell",
          value: "from every cell",
        }),
    ),
  );
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
function layerSlider(app, scope) {
  const slider = el("input", {
    type: "range",
    min: 1,
    "aria-label": "Layer",
    disabled: true,
    oninput: () => app.set({ layer: slider.valueAsNumber }),
  });
  const number = el("span.number");
  scope.watch(readingValues, () => {
    const reading = shownReading(app.state);
    if (!reading) return;
    Object.assign(slider, { disabled: false, max: reading.layers, value: reading.layer });
    fill(number, `${reading.layer} of ${reading.layers}`);
  });
  return control("layer", field(explained(OWN_TERMS.layer), slider, number));
}

/**
 * Each head's map is the button that chooses it. The buttons outlast an answer, so that they keep the focus.
 * @type {(app: App, scope: Scope) => HTMLElement}
 */
function headChoice(app, scope) {
  const buttons = el("div.heads", { role: "group", "aria-label": "Head" });
  /** @type {(head: number | null) => HTMLElement} */
  const headButton = (head) => {
    const canvas = photoPanel(
      app,
      scope,
      { name: `head-${head ?? "all"}`, size: THUMBNAIL, label: "Map" },
      (state) => [state.self_attention, state.layer],
      (context, answer, layer) => {
        const reading = answer && readingOf(answer, layer, head);
        if (reading) paintAttention(context, reading.map, reading.top, app.state);
      },
    );
    const name = String(head ?? "All");
    const button = el(
      "button.frame",
      { type: "button", "aria-label": name, onclick: () => app.set({ head }) },
      canvas,
      name,
    );
    scope.watch(
      (state) => [(state.self_attention ? shownReading(state)?.head : state.head) === head],
      (chosen) => button.setAttribute("aria-current", String(chosen)),
    );
    return button;
  };
  scope.watch(
    (state) => [state.self_attention?.weights[0].length],
    (count) => {
      if (count && count !== buttons.childElementCount - 1)
        fill(buttons, [null, ...range(count).map((head) => head + 1)].map(headButton));
    },
  );
  return control("head", el("div", el("span.label", explained(OWN_TERMS.head)), buttons));
}

/** @type {(trace: Trace) => boolean} */
const scoresByDot = (trace) => trace.variant?.score === "dot";

/** @type {(app: App, scope: Scope) => HTMLElement} */
function crossCard(app, scope) {
  const canvas = photoPanel(
    app,
    scope,
    { name: "main", size: MEDIUM, label: "The cells that the chosen word read. Arrow keys choose another cell." },
    (state) => [ownTrace(state), shownStep(state, ownTrace(state)), readerOf(state)],
    (context) => paintWord(context, app.state),
  );
  return el(
    "section.card",
    el(
      "h2",
      el("span", "Decoder: ", explained(OWN_TERMS.cross, "cross-attention")),
      el("span.note", "Choose any word."),
    ),
    el(
      "div.pair",
      el("div.pictured", choosesCell(app, canvas), legend(scope, crossTop), halfReadout(scope, ownTrace)),
      el("div.beside", attentionMatrix(app, scope, crossTop, readerOf)),
    ),
    bound(
      scope,
      control("equations", el("div.roles")),
      (state) => [ownTrace(state)],
      (trace) =>
        roles(
          scoresByDot(trace) ? OWN_TERMS.dot : OWN_TERMS.additive,
          [
            `α = "softmax"_i (${scoresByDot(trace) ? "{q·k_i}÷{√d}" : 'v^⊤ "tanh"(q + k_i)'})`,
            isHard(trace) ? "ẑ = β a_s" : "ẑ = β Σ_i α_i a_i",
          ],
          {
            query: "from the LSTM",
            key: "from every cell",
            value: "each cell’s vector",
          },
        ),
    ),
  );
}

/** @type {(score: Term, equations: string[], origins: Record<Role, string>) => Content} */
function roles(score, equations, origins) {
  const formulas = equations.map(formula);
  for (const symbol of formulas.flatMap((each) => [...each.querySelectorAll("mi")])) {
    const role = ROLE_OF_SYMBOL[symbol.textContent ?? ""];
    if (role) symbol.classList.add(`sat-as-${role}`);
  }
  return [
    el("div.scoring", el("span.label", explained(score)), formulas),
    el(
      "ul",
      /** @type {Role[]} */ (Object.keys(origins)).map((role) =>
        el("li", el(`b.as-${role}`, explained(OWN_TERMS[role])), ` ${origins[role]}`),
      ),
    ),
  ];
}

/** @type {View["slide"]} */
function slide(state) {
  const reading = shownReading(state);
  if (!reading) return null;
  const [trace, cell] = [ownTrace(state), readerOf(state)];
  const step = shownStep(state, trace);
  const head = reading.head ? `head ${reading.head}` : "all heads";
  return {
    title: "Self-attention in the encoder, cross-attention in the decoder",
    subject: `layer-${reading.layer}-${head}-${trace.words[step]}`,
    caption: { trace, step },
    panels: [
      {
        title: "What one cell read",
        overPhoto: (context) => paintReading(context, state),
        lines: [
          `The cell at ${cellName(cell, gridSide(state))}, in layer ${reading.layer}, ${head}. Its scale ends at ${reading.top} × uniform.`,
          `${percent(farShare(reading.map, cell))} came from beyond its neighbours.`,
          "Score: QKᵀ/√d",
        ],
      },
      {
        title: `What “${trace.words[step]}” read`,
        overPhoto: (context) => paintWord(context, state),
        lines: [`${describeHalf(mapsOf(trace)[step])}.`, `Score: ${scoresByDot(trace) ? "q·k/√d" : "vᵀ tanh(q + k)"}`],
      },
      {
        title: "Words × cells",
        draw: (context, width, height) => drawMatrix(context, width, height, state, crossTop(state), cell),
        lines: ["Each row is a word’s map, laid out in one line."],
      },
    ],
    top: crossTop(state),
  };
}
