// The whole diagram, for the screen and the saved files. A card has its numbers, and the followed cell's at its foot.

import { decimal, range } from "../../../core/numbers.js";
import { isNone, likeliestWords } from "../../../core/traces.js";
import { percent } from "../../../core/wording.js";
import { paintStep } from "../../../draw/attention.js";
import { aspectOf, marksOn, newCanvas, paintPhoto } from "../../../draw/canvas.js";
import { REGION } from "../../../draw/palettes.js";
import { MEDIUM } from "../../../widgets/panels.js";
import { newPen } from "./pen.js";
import { bodyOf, fitted, footOf, STAGES, through } from "./plans.js";

/** @import { Pen, Theme } from "./pen.js" */
/** @import { Plan, Stage, Wire } from "./plans.js" */
/** @import { StepValues } from "./stages.js" */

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
 * @type {(context: Context, width: number, plan: Plan, values: StepValues, theme: Theme) => void}
 */
export function paintDiagram(context, width, plan, values, theme) {
  const pen = newPen(context, theme);
  context.save();
  context.scale(width / plan.width, width / plan.width);
  pen.rectangle([0, 0, plan.width, plan.height], { fill: theme["sat-page"] });
  for (const { points, colour } of plan.wires) pen.arrow(points, theme[colour ?? "muted"], colour ? 6 : 4);
  for (const wire of plan.wires) labelWire(pen, wire, values, plan.terse);
  for (const span of plan.spans) paintSpan(pen, span);
  paintThread(pen, plan);
  for (const stage of STAGES) paintCard(pen, stage, plan, values);
  context.restore();
}

/** @type {(pen: Pen, stage: Stage, plan: Plan, values: StepValues) => void} */
function paintCard(pen, stage, plan, values) {
  const { theme } = pen;
  const [card, open] = [plan.cards[stage], values.state.stage === stage];
  const [x, y, width] = card;
  pen.rectangle(card, { fill: theme.card, radius: RADIUS });
  if (OF_ONE_CELL.includes(stage)) pen.rectangle(footOf(card), { fill: `${REGION}30`, radius: [0, 0, RADIUS, RADIUS] });
  if (open) pen.rectangle([x, y, width, 44], { fill: theme.accent, radius: [RADIUS, RADIUS, 0, 0] });
  pen.rectangle(card, { edge: open ? theme.accent : theme.line, width: open ? 4 : 2, radius: RADIUS });
  const writing = { bold: true, colour: open ? theme["on-accent"] : theme.ink, most: width - 14 };
  pen.write(stageTitles(values.side)[stage], x + width / 2, y + 25, writing);
  PAINTERS[stage](pen, values, bodyOf(card), footOf(card));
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
    if (nextY === y) pen.arrow(through(ends[0], y + height / 2, ends[1], y + height / 2), REGION);
  }
}

/** @type {(pen: Pen, wire: Wire, values: StepValues, terse: boolean) => void} */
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
  pen.line(through(from, y - 18, from, y, to, y, to, y - 18), line, 3);
  pen.rectangle([middle - width / 2, y - 16, width, 32], { fill: ground });
  pen.write(text, middle, y, { colour: muted });
}

/** @typedef {(pen: Pen, values: StepValues, body: Box, foot: Box) => void} CardPainter */

const [SHEETS, SHEET_OFFSET] = [5, 6];
const BAR_ROW = 50;

/** @type {HTMLCanvasElement | undefined} */
let photoCanvas;
/** @type {(values: StepValues) => Context} */
function freshPhoto({ state }) {
  photoCanvas ??= newCanvas(1, 1);
  return paintPhoto(photoCanvas, state.scene, MEDIUM);
}

/** @type {(values: StepValues, grid: Box) => Box} */
const cellIn = ({ cell, side }, [x, y, width, height]) => [
  x + ((cell % side) * width) / side,
  y + (Math.floor(cell / side) * height) / side,
  width / side,
  height / side,
];

/**
 * Marks the followed cell in a grid, and with `foot` hangs a thread from it to its numbers.
 * @type {(pen: Pen, values: StepValues, grid: Box, foot?: Box) => void}
 */
function markFollowed(pen, values, grid, foot) {
  const [x, y, width, height] = cellIn(values, grid);
  const [middle, under] = [x + width / 2, y + height];
  for (const [colour, thickness] of /** @type {const} */ ([
    ["#000b", 5.5],
    [REGION, 3],
  ])) {
    if (foot) pen.line(through(middle, under, middle, foot[1]), colour, thickness - 1);
    pen.rectangle([x - 1, y - 1, width + 2, height + 2], { edge: colour, width: thickness });
  }
}

/**
 * A name over its number.
 * @type {(pen: Pen, foot: Box, name: string, number?: string) => void}
 */
function writeFoot(pen, [x, y, width], name, number = "…") {
  pen.write(name, x + width / 2, y + 24, { colour: pen.theme.muted, most: width - 12 });
  pen.write(number, x + width / 2, y + 59, { bold: true, size: 32, most: width - 12 });
}

/** @type {CardPainter} */
function photo(pen, values, body, foot) {
  const { canvas } = freshPhoto(values);
  const box = fitted(body, aspectOf(values.state.scene));
  const [x, y, width, height] = box;
  pen.picture(canvas, box);
  pen.context.fillStyle = "#fff5";
  for (const share of range(values.side).map((line) => line / values.side)) {
    pen.context.fillRect(x + share * width, y, 0.8, height);
    pen.context.fillRect(x, y + share * height, width, 0.8);
  }
  markFollowed(pen, values, box, foot);
  /** @type {Box} */
  const crop = [foot[0] + foot[2] / 2 - 74, foot[1] + 13, 58, 58];
  pen.context.drawImage(canvas, ...cellIn(values, [0, 0, canvas.width, canvas.height]), ...crop);
  pen.rectangle(crop, { edge: REGION, width: 3 });
  pen.write("one", crop[0] + 72, foot[1] + 26, { align: "left" });
  pen.write("cell", crop[0] + 72, foot[1] + 58, { align: "left" });
}

/** @type {CardPainter} */
function encoder(pen, _values, [x, y, width, height], foot) {
  // Layers of units, each of which reads many of the layer before.
  const [layers, units] = [range(3), range(5)];
  /** @type {(layer: number, unit: number) => [number, number]} */
  const place = (layer, unit) => [x + 12 + (layer * (width - 24)) / 2, y + height * (0.12 + 0.19 * unit)];
  for (const layer of layers.slice(1))
    for (const from of units)
      for (const to of units) pen.line([place(layer - 1, from), place(layer, to)], pen.theme.line, 1.5);
  for (const [left, top] of layers.flatMap((layer) => units.map((unit) => place(layer, unit))))
    pen.rectangle([left - 7, top - 7, 14, 14], { fill: pen.theme.muted, radius: 7 });
  for (const [row, text] of ["reads", "others"].entries())
    pen.write(text, foot[0] + foot[2] / 2, foot[1] + 26 + 32 * row, { colour: pen.theme.muted });
}

/** @type {CardPainter} */
function vectors(pen, values, [x, y, width, height], foot) {
  const { opened, limits, side, cell } = values;
  const depth = (SHEETS - 1) * SHEET_OFFSET;
  const size = height / 2 - depth - 6;
  for (const [row, role] of /** @type {const} */ (["value", "key"]).entries()) {
    const all = opened?.[`${role}s`];
    const top = y + (row * height) / 2 + 3;
    /** @type {(sheet: number) => Box} */
    const boxOf = (sheet) => [x + sheet * SHEET_OFFSET, top + depth - sheet * SHEET_OFFSET, size, size];
    // A sheet holds one number of every cell's vector, so a vector is a line through the pile.
    for (const sheet of range(SHEETS).reverse()) {
      const numbers = all?.map((vector) => vector[sheet]);
      pen.grid(numbers, side, limits[role], role, boxOf(sheet));
    }
    markFollowed(pen, values, boxOf(0));
    const [colour, most] = [pen.theme[role], width - size - depth - 6];
    pen.write(`${role}s`, x + size + depth + 6, top + (size + depth) / 2, { colour, align: "left", most });
    pen.write(role, x, foot[1] + 25 + 35 * row, { colour, align: "left", most: 72 });
    pen.strip(all?.[cell], limits[role], role, [x + 78, foot[1] + 13 + 35 * row, width - 78, 24]);
  }
}

/** @type {CardPainter} */
function scores(pen, values, body, foot) {
  const box = fitted(body, aspectOf(values.state.scene));
  const all = values.inside?.scores;
  const [lowest, highest] = all ? [Math.min(...all), Math.max(...all)] : [0, 1];
  const raised = all?.map((score) => score - lowest);
  pen.grid(raised, values.side, highest - lowest || 1, "plain", box);
  markFollowed(pen, values, box, foot);
  writeFoot(pen, foot, "its score", all && decimal(all[values.cell]));
}

/** @type {CardPainter} */
function softmax(pen, values, body, foot) {
  const { trace, step, top, state, alpha } = values;
  const [map, box] = [freshPhoto(values), fitted(body, aspectOf(state.scene))];
  paintStep(map, trace, step, top, state);
  pen.picture(map.canvas, box);
  for (const mark of marksOn(map)) marksOn(pen.context).add(mark);
  marksOn(map).clear();
  markFollowed(pen, values, box, foot);
  writeFoot(pen, foot, trace.location ? "its odds" : "its weight", percent(alpha));
}

/** @type {CardPainter} */
function context(pen, { trace, inside, opened, limits, cell, share }, [x, y, width, height], foot) {
  pen.strip(inside?.glimpse, limits.value, "value", [x + width / 2 - 20, y, 40, height]);
  const amount = trace.location ? String(share) : percent(share);
  pen.write(`${amount} ×`, x + width / 2, foot[1] + 25, { bold: true, most: width });
  pen.strip(opened?.values[cell], limits.value, "value", [x, foot[1] + 48, width, 24]);
}

/** @type {CardPainter} */
function gate(pen, { trace, step, inside, limits }, [x, y, width, height], foot) {
  const [beta, left] = [trace.beta[step], x + width / 2 - 36];
  pen.rectangle([left, y, 20, height], { fill: pen.theme.soft, radius: 6 });
  pen.rectangle([left, y + height * (1 - beta), 20, height * beta], { fill: pen.theme.accent, radius: 6 });
  pen.strip(inside?.context, limits.value, "value", [left + 32, y, 40, height]);
  writeFoot(pen, foot, "β", decimal(beta));
}

/** @type {CardPainter} */
function lstm(pen, { inside }, [x, y, width, height], foot) {
  const middle = x + width / 2;
  pen.strip(inside?.memory, 2, "plain", [middle - 44, y, 40, height]);
  pen.strip(inside?.hidden, 1, "plain", [middle + 4, y, 40, height]);
  pen.write("c", middle - 24, foot[1] + 24, { colour: pen.theme.muted });
  pen.write("h", middle + 24, foot[1] + 24, { colour: pen.theme.muted });
  pen.write("state", middle, foot[1] + 59, { colour: pen.theme.muted });
}

/** @type {CardPainter} */
function word(pen, { trace, step }, [x, y, width, height], foot) {
  const { theme } = pen;
  const { ranking: four, said } = likeliestWords(trace, step);
  const dropped = height < four.length * BAR_ROW && four.findLast(([text]) => text !== said);
  const ranking = four.filter((entry) => entry !== dropped);
  for (const [row, [text, probability]] of ranking.entries()) {
    const top = y + (row * height) / ranking.length;
    const writing = { bold: text === said, colour: text === said ? theme.ink : theme.muted };
    const number = percent(probability);
    pen.write(number, x + width, top + 16, { ...writing, align: "right" });
    pen.write(text, x, top + 16, { ...writing, align: "left", most: width - pen.measure(number, writing) - 10 });
    pen.rectangle([x, top + 34, width, 9], { fill: theme.soft, radius: 4 });
    pen.rectangle([x, top + 34, width * probability, 9], { fill: theme.accent, radius: 4 });
  }
  pen.rectangle([x, foot[1] + 12, width, 60], { fill: theme.accent, radius: 12 });
  const lettering = { bold: true, size: 40, colour: theme["on-accent"], most: width - 16 };
  pen.write(trace.words[step], x + width / 2, foot[1] + 43, lettering);
}

/** @type {Record<Stage, CardPainter>} */
const PAINTERS = { photo, encoder, vectors, scores, softmax, context, gate, lstm, word };
