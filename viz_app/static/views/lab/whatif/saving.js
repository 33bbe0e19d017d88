// What if, as a slide and as a sheet of every word.

import { clamp } from "../../../core/numbers.js";
import { gridSide, ownTrace, pinnedStep } from "../../../core/traces.js";
import { cellName, describeTrace, percent } from "../../../core/wording.js";
import { aspectOf } from "../../../draw/canvas.js";
import { ACCENT, drawPhoto, FAINT_INK, newSheet, textWidth, wrapText, writeLine } from "../../../draw/sheet.js";
import { followedCell } from "../cells.js";
import { AVERAGES, COMPARED_WORDS, judge, QUESTION } from "./averages.js";
import { keyOf, labelCell, paintWinners } from "./winners.js";

/** @import { Ask, Context, Slide } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { WhatIf } from "./state.js" */

const READING = "A dot is the word that reading only that cell would give. The white line holds half of the attention.";
const [BODY, HEADING] = [{ size: 28 }, { size: 32, bold: true }];
const [MARGIN, COLUMNS, MOST_PIXELS] = [32, 4, 7e6];

/** @type {(context: Context, answer: WhatIf, x: number, y: number, width: number, size: number) => void} */
function drawKey(context, answer, x, y, width, size) {
  let [left, middle] = [x, y + size];
  for (const { label, colour } of keyOf(answer)) {
    const length = textWidth(context, label, { size }) + 1.1 * size;
    if (left > x && left + length > x + width) [left, middle] = [x, middle + 1.3 * size];
    context.beginPath();
    context.arc(left + 0.4 * size, middle, 0.4 * size, 0, 2 * Math.PI);
    context.fillStyle = colour;
    context.fill();
    writeLine(context, label, left + 1.1 * size, middle, { size });
    left += length + 0.7 * size;
  }
}

/** @type {(context: Context, share: number, x: number, y: number, width: number) => void} */
function drawShare(context, share, x, y, width) {
  for (const [fillStyle, part] of /** @type {const} */ ([
    ["#ececf4", 1],
    [ACCENT, share],
  ]))
    Object.assign(context, { fillStyle }).fillRect(x + 98, y - 10, (width - 124) * part, 20);
  writeLine(context, percent(share), x + 90, y, { ...BODY, align: "right" });
}

/** @type {(context: Context, answer: WhatIf, state: State, width: number) => void} */
function drawNumbers(context, answer, state, width) {
  const [cell, side] = [followedCell(state), gridSide(state)];
  const labels = 170;
  writeLine(context, `Reading only ${cellName(cell, side)}, it would say`, 0, 24, HEADING, width);
  for (const [row, [word, share]] of answer.by_cell[cell].entries()) {
    writeLine(context, word, 0, 76 + 46 * row, BODY, labels - 10);
    drawShare(context, share, labels, 76 + 46 * row, width - labels);
  }
  writeLine(context, QUESTION, 0, 260, HEADING, width);
  const each = (width - labels) / COMPARED_WORDS;
  for (const [row, { label }] of AVERAGES.entries()) writeLine(context, label, 0, 358 + 46 * row, BODY, labels - 10);
  for (const [column, word] of answer.words.slice(0, COMPARED_WORDS).entries()) {
    const left = labels + column * each;
    writeLine(context, word, left, 312, { ...BODY, colour: FAINT_INK }, each - 10);
    for (const [row, { key }] of AVERAGES.entries())
      drawShare(context, answer[key][column], left, 358 + 46 * row, each);
  }
  for (const [row, line] of wrapText(
    context,
    Object.values(judge(answer, ownTrace(state))).join(" "),
    width,
    BODY,
  ).entries())
    writeLine(context, line, 0, 516 + 38 * row, BODY);
}

/** @type {(state: State) => Slide | null} */
export function whatIfSlide(state) {
  const { what_if: answer, scene } = state;
  if (!answer) return null;
  const [trace, cell, side] = [ownTrace(state), followedCell(state), gridSide(state)];
  const step = pinnedStep(state, trace);
  return {
    title: `What if it read just one cell for “${trace.words[step]}”?`,
    subject: `${trace.model.name}-${trace.words[step]}`,
    caption: { trace, step },
    note: `${READING} The model is ${describeTrace(trace, scene.lineup)}.`,
    panels: [
      {
        draw(context, width, height) {
          const tall = Math.min(height - 90, width / aspectOf(scene));
          drawPhoto(context, scene, [0, 0, width, tall], (photo) => {
            paintWinners(photo, answer, trace, step, state);
            labelCell(photo, answer, cell, side);
          });
          drawKey(context, answer, 0, tall, width, 28);
        },
      },
      { draw: (context, width) => drawNumbers(context, answer, state, width) },
    ],
  };
}

/**
 * The screen holds one word's answer, so the others are asked for.
 * @type {(state: State, ask: Ask, credit: string) => Promise<HTMLCanvasElement>}
 */
export async function whatIfSheet(state, ask, credit) {
  const { scene, source } = state;
  const trace = ownTrace(state);
  const [rows, shape] = [Math.ceil(trace.words.length / COLUMNS), clamp(1 / aspectOf(scene), 0.25, 1.5)];
  const width = Math.floor(Math.min(480, Math.sqrt(MOST_PIXELS / (rows * COLUMNS * shape))));
  const [height, full] = [Math.ceil(width * shape) + 140, COLUMNS * (width + MARGIN) - MARGIN];
  const context = newSheet(full + 2 * MARGIN, rows * height + 6 * MARGIN);
  const heading = `“${trace.text}” · ${describeTrace(trace, scene.lineup)}`;
  writeLine(context, heading, MARGIN, 1.5 * MARGIN, HEADING, full);
  for (const [step, word] of trace.words.entries()) {
    const answer = await ask("what_if", { source, trace, step });
    const [x, y] = [MARGIN + (step % COLUMNS) * (width + MARGIN), 2.5 * MARGIN + Math.floor(step / COLUMNS) * height];
    writeLine(context, word, x + width / 2, y + 22, { ...BODY, align: "center" }, width);
    drawPhoto(context, scene, [x, y + 44, width, width * shape], (photo) =>
      paintWinners(photo, answer, trace, step, state),
    );
    drawKey(context, answer, x, y + 44 + width * shape, width, 20);
  }
  for (const [row, line] of [READING, credit].entries())
    writeLine(context, line, MARGIN, rows * height + (3.5 + row) * MARGIN, { size: 20, colour: FAINT_INK }, full);
  return context.canvas;
}
