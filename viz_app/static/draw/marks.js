// Cells, paths and regions, marked on the photo.

import { MARKER, REGION } from "./palettes.js";

/** @import { Context } from "../core/contracts.js" */
/** @import { Draw } from "../core/types.js" */

/** @type {(context: Context, cell: number, side: number) => [number, number, number, number]} */
export function cellBox({ canvas }, cell, side) {
  const [width, height] = [canvas.width / side, canvas.height / side];
  return [(cell % side) * width, Math.floor(cell / side) * height, width, height];
}

/**
 * A dark edge keeps a line visible on any photo.
 * @type {(context: Context, path: Path2D, colour: string, thickness?: number, join?: CanvasLineJoin) => void}
 */
export function strokeOutlined(context, path, colour, thickness = 1, join = "round") {
  const width = Math.max(1.5, (1 + Math.max(context.canvas.width, context.canvas.height) / 235) * thickness);
  Object.assign(context, { lineCap: "round", lineJoin: join });
  for (const [style, lineWidth] of [
    ["#000a", width * 1.8],
    [colour, width],
  ]) {
    Object.assign(context, { strokeStyle: style, lineWidth });
    context.stroke(path);
  }
}

/** @type {(context: Context, cell: number, side: number, colour?: string) => void} */
export function markCell(context, cell, side, colour = MARKER) {
  const path = new Path2D();
  path.rect(...cellBox(context, cell, side));
  strokeOutlined(context, path, colour);
}

/** @type {(context: Context, cells: number[], side: number) => void} */
export function markPath(context, cells, side) {
  const path = new Path2D();
  const centres = cells
    .map((cell) => cellBox(context, cell, side))
    .map(([x, y, width, height]) => [x + width / 2, y + height / 2]);
  const radius = context.canvas.width / 200;
  for (const [x, y] of centres) path.lineTo(x, y);
  for (const [x, y] of centres) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
  strokeOutlined(context, path, "#8fd3dc", 0.4);
}

/** @type {(context: Context, draws: Draw[], side: number) => void} */
export function markDots(context, draws, side) {
  const radius = Math.max(context.canvas.width, context.canvas.height) / (draws.length > 100 ? 220 : 80);
  Object.assign(context, { fillStyle: MARKER, strokeStyle: "#000", lineWidth: radius / 3 });
  for (const { cell, across, down } of draws) {
    const [x, y, width, height] = cellBox(context, cell, side);
    context.beginPath();
    context.arc(x + (0.15 + 0.7 * across) * width, y + (0.15 + 0.7 * down) * height, radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
}

/**
 * The line between some cells and the rest.
 * @type {(context: Context, cells: number[], side: number) => Path2D}
 */
export function borderOf(context, cells, side) {
  const inside = new Set(cells);
  const path = new Path2D();
  /** @type {(joined: boolean, x: number, y: number, across: number, down: number) => void} */
  const edge = (joined, x, y, across, down) => {
    if (joined) return;
    path.moveTo(x, y);
    path.lineTo(x + across, y + down);
  };
  for (const cell of cells) {
    const [x, y, width, height] = cellBox(context, cell, side);
    edge(inside.has(cell - side), x, y, width, 0);
    edge(inside.has(cell + side), x, y + height, width, 0);
    edge(cell % side > 0 && inside.has(cell - 1), x, y, 0, height);
    edge(cell % side < side - 1 && inside.has(cell + 1), x + width, y, 0, height);
  }
  return path;
}

/** @type {(context: Context, cells: number[], side: number) => void} */
export function markRegion(context, cells, side) {
  context.fillStyle = `${REGION}22`;
  for (const cell of cells) context.fillRect(...cellBox(context, cell, side));
  strokeOutlined(context, borderOf(context, cells, side), REGION, 0.8);
}
