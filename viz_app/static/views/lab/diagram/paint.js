// The whole diagram. The screen and the saved files are drawn by this one function.

import { isNone } from "../../../core/traces.js";
import { REGION } from "../../../draw/palettes.js";
import { PAINTERS } from "./cards.js";
import { newPen } from "./pen.js";
import { bodyOf, footOf, STAGES } from "./plans.js";

/** @import { Context } from "../../../core/contracts.js" */
/** @import { Moment } from "./moment.js" */
/** @import { Pen, Theme } from "./pen.js" */
/** @import { Plan, Stage, Wire } from "./plans.js" */

const RADIUS = 14;
/** The stages through which one cell can be followed. After them, the cells are mixed. */
const OF_ONE_CELL = STAGES.slice(0, STAGES.indexOf("gate"));

/** @type {(side: number) => Record<Stage, string>} */
export const stageTitles = (side) => ({
  photo: "Photo",
  encoder: "Encoder",
  vectors: `${side * side} vectors`,
  scores: "Scores e",
  softmax: "Softmax α",
  context: "Context",
  gate: "Gate",
  lstm: "LSTM",
  word: "Word",
});

/**
 * Draws from the context's origin, `width` pixels wide.
 * @type {(context: Context, width: number, plan: Plan, moment: Moment, theme: Theme) => void}
 */
export function paintDiagram(context, width, plan, moment, theme) {
  const pen = newPen(context, theme);
  context.save();
  context.scale(width / plan.width, width / plan.width);
  pen.rectangle([0, 0, plan.width, plan.height], { fill: theme["sat-page"] });
  for (const { points, colour } of plan.wires) pen.arrow(points, theme[colour ?? "muted"], colour ? 6 : 4);
  for (const wire of plan.wires) labelWire(pen, wire, moment, plan.terse);
  for (const span of plan.spans) paintSpan(pen, span);
  paintThread(pen, plan);
  for (const stage of STAGES) paintCard(pen, stage, plan, moment);
  context.restore();
}

/** @type {(pen: Pen, stage: Stage, plan: Plan, moment: Moment) => void} */
function paintCard(pen, stage, plan, moment) {
  const { theme } = pen;
  const [card, open] = [plan.cards[stage], moment.state.stage === stage];
  const [x, y, width] = card;
  pen.rectangle(card, { fill: theme.card, radius: RADIUS });
  if (OF_ONE_CELL.includes(stage)) pen.rectangle(footOf(card), { fill: `${REGION}30`, radius: [0, 0, RADIUS, RADIUS] });
  if (open) pen.rectangle([x, y, width, 44], { fill: theme.accent, radius: [RADIUS, RADIUS, 0, 0] });
  pen.rectangle(card, { edge: open ? theme.accent : theme.line, width: open ? 4 : 2, radius: RADIUS });
  const writing = { bold: true, colour: open ? theme["on-accent"] : theme.ink, most: width - 14 };
  pen.write(stageTitles(moment.side)[stage], x + width / 2, y + 25, writing);
  PAINTERS[stage](pen, moment, bodyOf(card), footOf(card));
}

/**
 * Joins the followed cell's numbers from card to card.
 * @type {(pen: Pen, plan: Plan) => void}
 */
function paintThread(pen, { cards }) {
  const feet = OF_ONE_CELL.map((stage) => footOf(cards[stage]));
  for (const [index, [x, y, width, height]] of feet.slice(0, -1).entries()) {
    const [nextX, nextY, nextWidth] = feet[index + 1];
    const ends = nextX > x ? [x + width, nextX] : [x, nextX + nextWidth];
    if (nextY !== y) continue;
    pen.arrow(
      ends.map((end) => [end, y + height / 2]),
      REGION,
    );
  }
}

/** @type {(pen: Pen, wire: Wire, moment: Moment, terse: boolean) => void} */
function labelWire(pen, { label, at, colour }, { trace, step, previous, inside, limits }, terse) {
  if (!label || !at) return;
  const [short, more] = {
    values: ["values", ": what each cell has to tell"],
    query: isNone(trace)
      ? ["no query", ": it has no attention"]
      : ["query", step === 0 ? ", from the first state" : ", from the last state"],
    state: ["h", ""],
    previous: [`after “${previous}”`, ""],
    context: ["context ẑ", ""],
  }[label];
  const text = terse ? short : short + more;
  const writing = { colour: pen.theme[colour ?? "muted"], most: label === "previous" ? 206 : 520 };
  const strip = label === "query" && !isNone(trace) ? (terse ? 130 : 190) : 0;
  const width = pen.measure(text, writing) + (strip && strip + 12);
  const [left, y] = [at[0] - width / 2, at[1]];
  pen.rectangle([left - 10, y - 16, width + 20, 32], { fill: pen.theme["sat-page"] });
  pen.write(text, left, y, { ...writing, align: "left" });
  if (strip) pen.strip(inside?.query, limits.key, "query", [left + width - strip, y - 14, strip, 28]);
}

/** @type {(pen: Pen, span: Plan["spans"][number]) => void} */
function paintSpan(pen, { text, from, to, y }) {
  const { line, muted, "sat-page": ground } = pen.theme;
  const [middle, width] = [(from + to) / 2, pen.measure(text) + 24];
  pen.line(
    [
      [from, y - 18],
      [from, y],
      [to, y],
      [to, y - 18],
    ],
    line,
    3,
  );
  pen.rectangle([middle - width / 2, y - 16, width, 32], { fill: ground });
  pen.write(text, middle, y, { colour: muted });
}
