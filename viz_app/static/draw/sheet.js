// Text and legends on a white sheet: what the slide and the per-word grid share.

import { phrase, scaleEnd } from "../core/wording.js";
import { aspectOf, contextOf, fillBox, marksOn, newCanvas, paintPhoto, rampOf } from "./canvas.js";
import { attentionPalette, COVERAGE_GROUND, COVERAGE_PALETTE, legendGround } from "./palettes.js";

export const INK = "#1b1a2e";
export const FAINT_INK = "#5c5b72";
export const ACCENT = "#4338ca";

/** @typedef {{size: number, bold?: boolean, colour?: string, align?: CanvasTextAlign}} Lettering */

/** @type {(width: number, height: number) => Context} */
export function newSheet(width, height) {
  const context = contextOf(newCanvas(width, height));
  fillBox(context, [0, 0, width, height], "#fff");
  return context;
}

/** @type {(context: Context, text: string, lettering: Lettering) => number} */
export function textWidth(context, text, { size, bold }) {
  context.font = `${bold ? 650 : 400} ${size}px system-ui, sans-serif`;
  return context.measureText(text).width;
}

/**
 * One line, with its middle at `y`. It is cut short at `most` pixels.
 * @type {(context: Context, text: string, x: number, y: number, lettering: Lettering, most?: number) => void}
 */
export function writeLine(context, text, x, y, lettering, most = Infinity) {
  let shown = text;
  for (const letters = [...text].slice(0, 400); textWidth(context, shown, lettering) > most && letters.pop(); )
    shown = `${letters.join("")}…`;
  Object.assign(context, {
    fillStyle: lettering.colour ?? INK,
    textAlign: lettering.align ?? "left",
    textBaseline: "middle",
  });
  context.fillText(shown, x, y);
}

/** @type {(context: Context, text: string, width: number, lettering: Lettering) => string[]} */
export function wrapText(context, text, width, lettering) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && textWidth(context, longer, lettering) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/**
 * The scales, and the meaning of the marks that are on the sheet by now, in one line. `top` is null when each map
 * has its own scale, and undefined when there is no map.
 * @type {(context: Context, x: number, y: number, size: number, top: number | null | undefined, look: Look) => void}
 */
export function drawLegend(context, x, y, size, top, { colours, opacity }) {
  const lettering = { size, colour: FAINT_INK };
  let left = x;
  /** @param {string} text */
  function write(text) {
    writeLine(context, text, left, y, lettering);
    left += textWidth(context, text, lettering) + 0.4 * size;
  }
  /** @type {(low: string, palette: Uint32Array, ground: string, high: string) => void} */
  function scale(low, palette, ground, high) {
    write(low);
    context.drawImage(rampOf(palette, ground), left, y - size / 2, 6 * size, size);
    Object.assign(context, { strokeStyle: FAINT_INK, lineWidth: 1 }); // The veil's scale ends in the sheet's own white.
    context.strokeRect(left, y - size / 2, 6 * size, size);
    left += 6.4 * size;
    write(high);
  }
  if (marksOn(context).has("coverage")) scale("¼", COVERAGE_PALETTE, COVERAGE_GROUND, `4 ${phrase("coverage")}.`);
  if (top !== undefined && colours !== "photo") {
    const end = top === null ? phrase("ownPeak") : `${scaleEnd(top)} ${phrase("uniform")}`;
    scale("0", attentionPalette(colours, opacity), legendGround(colours), `${end}.`);
  }
  for (const mark of marksOn(context)) if (mark !== "coverage") write(phrase(mark));
}

/**
 * The photo with something drawn over it, as large as fits in the box, centred at its top.
 * @type {(context: Context, scene: Scene, box: Box, over: (context: Context) => void) => void}
 */
export function drawPhoto(context, scene, [x, y, width, height], over) {
  const aspect = aspectOf(scene);
  const fitted = Math.min(width, height * aspect);
  const photo = paintPhoto(newCanvas(1, 1), scene, Math.max(1, Math.round(Math.max(fitted, fitted / aspect))));
  over(photo);
  for (const mark of marksOn(photo)) marksOn(context).add(mark);
  context.drawImage(photo.canvas, Math.round(x + (width - photo.canvas.width) / 2), Math.round(y));
}
