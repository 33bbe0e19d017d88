// What the view's two halves share: their terms, the layout of their equations, and the chosen cell.

import { gridSide, ownTrace, pinnedStep } from "../../../core/traces.js";
import { cellBox, markCell } from "../../../draw/marks.js";
import { el } from "../../../widgets/dom.js";
import { explained } from "../../../widgets/terms.js";
import { keptCell } from "../cells.js";
import { colouredFormula, ROLE_COLOURS } from "../roles.js";

/** @import { Role } from "../roles.js" */

/** @satisfies {Record<string, Term>} */
export const OWN_TERMS = {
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

/** @type {(score: Term, equations: string[], origins: Record<Role, string>) => Content} */
export const roles = (score, equations, origins) => [
  el("div.row.equation", el("span.label", explained(score)), equations.map(colouredFormula)),
  el(
    "p.row.keys.small",
    /** @type {Role[]} */ (Object.keys(origins)).map((role) =>
      el("span", el(`b.as-${role}`, explained(OWN_TERMS[role])), ` ${origins[role]}`),
    ),
  ),
];

/**
 * Each cell is a question for the back end, so merely pointing at a cell or a word does not change it.
 * @type {(state: State) => number}
 */
export const readerOf = (state) => keptCell(state, pinnedStep(state, ownTrace(state)));

/**
 * The chosen cell asks in the encoder, and is asked in the decoder.
 * @type {(context: Context, state: State, role: Role) => void}
 */
export function markReader(context, state, role) {
  const [cell, side] = [readerOf(state), gridSide(state)];
  const [x, y, width, height] = cellBox(context, cell, side);
  markCell(context, cell, side, "#fff");
  context.fillStyle = ROLE_COLOURS[role];
  context.fillRect(x + width / 4, y + height / 4, width / 2, height / 2);
}
