// The diagram's strokes: text, boxes, arrows, and vectors as strips of colour.

import { contextOf, newCanvas, paintValues } from "../../../draw/canvas.js";
import { tintPalette } from "../../../draw/palettes.js";
import { ACCENT, FAINT_INK, INK, textWidth } from "../../../draw/sheet.js";
import { ROLE_COLOURS } from "../roles.js";

/** @import { Point } from "./plans.js" */

/** The colours of a slide. The page has a CSS variable of each name. */
export const ON_WHITE = {
  ink: INK,
  muted: FAINT_INK,
  line: "#d8d8e4",
  soft: "#ececf4",
  card: "#fff",
  "sat-page": "#fff",
  accent: ACCENT,
  "on-accent": "#fff",
  ...ROLE_COLOURS,
};

/** @typedef {typeof ON_WHITE} Theme */
/** @typedef {ReturnType<typeof newPen>} Pen */
/** @typedef {import("../roles.js").Role | "plain"} Tint */
/** @typedef {{colour?: string, bold?: boolean, align?: CanvasTextAlign, most?: number, size?: number}} Writing */

/** For signed numbers: grey is negative, white is 0, and the tint is positive. */
const STRIP_PALETTES = Object.fromEntries(
  Object.entries({ ...ROLE_COLOURS, plain: ACCENT }).map(([tint, colour]) => [tint, tintPalette(colour)]),
);

/**
 * Stretches signed numbers over a canvas. The ends of the palette are ±`limit`.
 * @type {(canvas: HTMLCanvasElement, numbers: number[], columns: number, limit: number, tint: Tint) => HTMLCanvasElement}
 */
export function paintSigned(canvas, numbers, columns, limit, tint) {
  const raised = numbers.map((number) => number + limit);
  Object.assign(canvas, { width: columns, height: numbers.length / columns });
  paintValues(contextOf(canvas), raised, columns, 2 * limit, STRIP_PALETTES[tint]);
  return canvas;
}

/**
 * @param {Context} context
 * @param {Theme} theme
 */
export function newPen(context, theme) {
  const scratch = newCanvas(1, 1);

  /** @type {(text: string, writing?: Writing) => number} */
  const measure = (text, { bold, size = 28, most = Infinity } = {}) =>
    Math.min(most, textWidth(context, text, { size, bold }));

  /** @type {(text: string, x: number, y: number, writing?: Writing) => void} */
  function write(text, x, y, writing = {}) {
    const { colour = theme.ink, align = "center" } = writing;
    Object.assign(context, { fillStyle: colour, textAlign: align, textBaseline: "middle" });
    context.fillText(text, x, y, measure(text, writing));
  }

  /** @type {(box: Box, look: {fill?: string, edge?: string, radius?: number | number[], width?: number}) => void} */
  function rectangle(box, { fill, edge, radius = 0, width = 2 }) {
    context.beginPath();
    context.roundRect(...box, radius);
    Object.assign(context, { fillStyle: fill, strokeStyle: edge, lineWidth: width });
    if (fill) context.fill();
    if (edge) context.stroke();
  }

  /** @type {(points: Point[], colour: string, width?: number) => void} */
  function line(points, colour, width = 4) {
    context.beginPath();
    context.moveTo(...points[0]);
    for (let corner = 1; corner < points.length - 1; corner++)
      context.arcTo(...points[corner], ...points[corner + 1], 14);
    context.lineTo(...points[points.length - 1]);
    Object.assign(context, { strokeStyle: colour, lineWidth: width, lineCap: "butt" });
    context.stroke();
  }

  /** @type {(points: Point[], colour: string, width?: number) => void} */
  function arrow(points, colour, width = 4) {
    const [[fromX, fromY], [x, y]] = points.slice(-2);
    const [across, down] = [Math.sign(x - fromX), Math.sign(y - fromY)];
    const [baseX, baseY] = [x - 18 * across, y - 18 * down];
    line([...points.slice(0, -1), [baseX + across, baseY + down]], colour, width);
    context.beginPath();
    context.moveTo(x - across, y - down);
    context.lineTo(baseX + 11 * down, baseY + 11 * across);
    context.lineTo(baseX - 11 * down, baseY - 11 * across);
    context.fillStyle = colour;
    context.fill();
  }

  /** @type {(image: CanvasImageSource, box: Box, smooth?: boolean) => void} */
  function picture(image, box, smooth = true) {
    Object.assign(context, { imageSmoothingEnabled: smooth, imageSmoothingQuality: "medium" });
    context.drawImage(image, ...box);
  }

  /**
   * Numbers in rows of `columns`, or an empty box while they are not known.
   * @type {(numbers: number[] | undefined, columns: number, limit: number, tint: Tint, box: Box) => void}
   */
  function grid(numbers, columns, limit, tint, box) {
    if (numbers) picture(paintSigned(scratch, numbers, columns, limit, tint), box, false);
    rectangle(box, { fill: numbers ? undefined : theme.soft, edge: theme[tint === "plain" ? "muted" : tint] });
  }

  /**
   * A vector, along the longer side of its box.
   * @type {(numbers: number[] | undefined, limit: number, tint: Tint, box: Box) => void}
   */
  const strip = (numbers, limit, tint, box) =>
    grid(numbers, numbers && box[2] > box[3] ? numbers.length : 1, limit, tint, box);

  return { context, theme, measure, write, rectangle, line, arrow, picture, grid, strip };
}
