// The diagram as a slide, and as a sheet of every word.

import { range } from "../../../core/numbers.js";
import { ownTrace } from "../../../core/traces.js";
import { describeTrace } from "../../../core/wording.js";
import { drawLegend, FAINT_INK, newSheet, wrapText, writeLine } from "../../../draw/sheet.js";
import { momentOf } from "./moment.js";
import { paintDiagram, stageTitles } from "./paint.js";
import { newPen, ON_WHITE } from "./pen.js";
import { WIDE } from "./plans.js";
import { detailsOf, SYMBOL_ROLES, spelled, summary } from "./stages.js";

/** @import { Context, Slide } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Details } from "./stages.js" */

const BODY = { size: 28 };
const [MARGIN, LINE, DETAILS_HEIGHT] = [32, 38, 210];
const MOST_PIXELS = 12e6; // An iPhone draws no canvas much larger.

/** @type {(state: State) => Slide | null} */
export function diagramSlide(state) {
  if (state.source && !state.opened) return null;
  const moment = momentOf(state);
  const { trace, step, top, side } = moment;
  const details = state.stage && detailsOf(state.stage, moment);
  return {
    title: state.stage
      ? `${stageTitles(side)[state.stage]}: ${details?.title}`
      : `From the photo to the word “${trace.words[step]}”`,
    subject: [trace.model.name, trace.words[step], state.stage].filter(Boolean).join("-"),
    caption: { trace, step },
    top,
    note: `${details ? "" : `${summary(moment)} `}The model is ${describeTrace(trace, state.scene.lineup)}.`,
    panels: [
      {
        draw(context, width, height) {
          const tall = (width * WIDE.height) / WIDE.width;
          const needed = tall + (details ? DETAILS_HEIGHT : 0);
          const scale = Math.min(1, height / needed); // A long caption leaves less room.
          context.translate((width * (1 - scale)) / 2, (height - needed * scale) / 2);
          context.scale(scale, scale);
          paintDiagram(context, width, WIDE, moment, ON_WHITE);
          if (details) drawDetails(context, details, tall + 44, width);
        },
      },
    ],
  };
}

/** @type {(context: Context, details: Details, y: number, width: number) => void} */
function drawDetails(context, { equations, meaning, figures, vectors }, y, width) {
  let x = 0;
  for (const equation of equations) x = writeFormula(context, equation, x, y, 40) + 60;
  const numbers = figures.map(([label, value]) => `${label} ${value}`).join("  ·  ");
  writeLine(context, numbers, x, y, { ...BODY, colour: FAINT_INK }, width - x);
  const lines = wrapText(context, meaning, width, BODY);
  for (const [row, line] of lines.entries()) writeLine(context, line, 0, y + 54 + row * LINE, BODY);
  const [pen, under, each] = [newPen(context, ON_WHITE), y + 64 + lines.length * LINE, width / vectors.length];
  for (const [index, vector] of vectors.entries()) {
    const left = index * each;
    writeFormula(context, vector.label, left, under, 34);
    pen.strip(vector.numbers, vector.limit, vector.tint, [left + 44, under - 14, 230, 28]);
    if (vectors.length < 3) writeLine(context, spelled(vector, 4), left + 290, under, { ...BODY, colour: FAINT_INK });
  }
}

/**
 * What `formula` typesets on the page, on one line of a canvas. Returns where it ends.
 * @type {(context: Context, source: string, x: number, y: number, size: number) => number}
 */
function writeFormula(context, source, x, y, size) {
  let end = x;
  const parts = source.replaceAll("}÷{", " / ").matchAll(/([_^])(?:\{(.*?)\}|(.))|"(.*?)"|([^{}])/gu);
  for (const [, script, group, single, upright, symbol] of parts) {
    const text = group ?? single ?? upright ?? symbol;
    const slant = upright === undefined && /\p{L}/u.test(text) ? "italic" : "";
    const role = SYMBOL_ROLES[symbol];
    Object.assign(context, {
      font: `${slant} ${script ? 0.68 * size : size}px Cambria, "STIX Two Text", "Times New Roman", serif`,
      fillStyle: ON_WHITE[role ?? "ink"],
      textAlign: "left",
      textBaseline: "middle",
    });
    context.fillText(text, end, y + size * (script === "_" ? 0.28 : script === "^" ? -0.28 : 0));
    end += context.measureText(text).width;
  }
  return end;
}

/**
 * The diagram at each word, in two columns.
 * @type {(state: State, credit: string) => HTMLCanvasElement}
 */
export function diagramSheet(state, credit) {
  const trace = ownTrace(state);
  const [rows, shape] = [Math.ceil(trace.words.length / 2), WIDE.height / WIDE.width];
  const width = Math.floor(Math.min(1400, Math.sqrt(MOST_PIXELS / (2 * rows * shape))));
  const [height, full] = [Math.ceil(width * shape) + MARGIN, 2 * width + 2 * MARGIN];
  const context = newSheet(full + 2 * MARGIN, rows * height + 6 * MARGIN);
  const heading = `“${trace.text}” · ${describeTrace(trace, state.scene.lineup)}`;
  writeLine(context, heading, MARGIN, 1.5 * MARGIN, { size: 32, bold: true }, full);
  for (const step of range(trace.words.length)) {
    context.save();
    context.translate(MARGIN + (step % 2) * (width + 2 * MARGIN), 3 * MARGIN + (step >> 1) * height);
    paintDiagram(context, width, WIDE, momentOf({ ...state, step, preview: null, cell: null }), ON_WHITE);
    context.restore();
  }
  const foot = rows * height + 3.5 * MARGIN;
  drawLegend(context, MARGIN, foot, 24, momentOf(state).top, state);
  writeLine(context, credit, MARGIN, foot + 1.3 * MARGIN, { size: 20, colour: FAINT_INK }, full);
  return context.canvas;
}
