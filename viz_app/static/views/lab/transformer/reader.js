// The chosen cell, which both halves of the view mark.

import { gridSide } from "../../../core/traces.js";
import { markCell } from "../../../draw/marks.js";
import { ROLE_COLOURS } from "../../../draw/roles.js";
import { followedCell } from "../cells.js";

/** @import { Context } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Role } from "../../../draw/roles.js" */

/**
 * Each cell is a question for the back end, so merely pointing at a cell or a word does not change it.
 * @type {(state: State) => number}
 */
export const readerOf = (state) => followedCell({ ...state, cell: null, preview: null });

/**
 * The chosen cell asks in the encoder, and is asked in the decoder.
 * @type {(context: Context, state: State, role: Role) => void}
 */
export function markReader(context, state, role) {
  markCell(context, readerOf(state), gridSide(state), "#fff");
  context.save();
  context.fillStyle = ROLE_COLOURS[role];
  const [side, cell] = [gridSide(state), readerOf(state)];
  context.scale(context.canvas.width / side, context.canvas.height / side);
  context.fillRect((cell % side) + 0.25, Math.floor(cell / side) + 0.25, 0.5, 0.5);
  context.restore();
}
