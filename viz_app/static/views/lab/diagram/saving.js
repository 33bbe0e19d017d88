// The diagram as a slide, and as a sheet of every word.

import { ownTrace } from "../../../core/traces.js";
import { describeTrace } from "../../../core/wording.js";
import { drawSheet } from "../../../draw/grid.js";
import { FAINT_INK, wrapText, writeLine } from "../../../draw/sheet.js";
import { SYMBOL_ROLES } from "../roles.js";
import { paintDiagram, stageTitles } from "./paint.js";
import { newPen, ON_WHITE } from "./pen.js";
import { WIDE } from "./plans.js";
import { detailsOf, spelled, stepValues, summary } from "./stages.js";

/** @import { Details } from "./stages.js" */

const BODY = { size: 28 };
const [LINE, DETAILS_HEIGHT] = [38, 210];

/** @type {(state: State) => Slide | null} */
export function diagramSlide(state) {
  if (state.source && !state.opened) return null;
  const values = stepValues(state);
  const { trace, step, top, side } = values;
  const details = state.stage && detailsOf(state.stage, values);
  return {
    title: state.stage
      ? `${stageTitles(side)[state.stage]}: ${details?.title}`
      : `From the photo to the word “${trace.words[step]}”`,
    subject: [trace.model.name, trace.words[step], state.stage].filter(Boolean).join("-"),
    caption: { trace, step },
    top,
    note: `${details ? "" : `${summary(values)} `}The model is ${describeTrace(trace, state.scene.lineup)}.`,
    panels: [
      {
        draw(context, width, height) {
          const tall = (width * WIDE.height) / WIDE.width;
          const needed = tall + (details ? DETAILS_HEIGHT : 0);
          const scale = Math.min(1, height / needed); // A long caption leaves less room.
          context.translate((width * (1 - scale)) / 2, (height - needed * scale) / 2);
          context.scale(scale, scale);
          paintDiagram(context, width, WIDE, values, ON_WHITE);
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

/** @type {NonNullable<View["sheet"]>} */
export async function diagramSheet(state, ask, credit) {
  const [{ source }, trace] = [state, ownTrace(state)];
  const opened = state.opened ?? (source && (await ask("open_caption", { source, trace })));
  const steps = trace.words.map((_, step) => stepValues({ ...state, opened, step, preview: null, cell: null }));
  const tiles = steps.map(
    (values) => (/** @type {Context} */ context) => paintDiagram(context, 1400, WIDE, values, ON_WHITE),
  );
  const size = [1400, (1400 * WIDE.height) / WIDE.width + LINE / 2];
  return drawSheet(state, [{ trace, tiles }], { columns: 2, size, top: steps[0].top, credit });
}
