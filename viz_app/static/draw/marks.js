// Cells, paths and regions, marked on the photo.

import { MARKER, REGION } from "./palettes.js";

/** @import { Context } from "../core/contracts.js" */

/** @type {(context: Context, cell: number, side: number) => [number, number, number, number]} */
export function cellBox({ canvas }, cell, side) {
  const [width, height] = [canvas.width / side, canvas.height / side];
  return [(cell % side) * width, Math.floor(cell / side) * height, width, height];
}

/**
 * A dark edge keeps a line visible on any photo.
 * @type {(context: Context, path: Path2D, colour: string, thickness?: number) => void}
 */
export function strokeOutlined(context, path, colour, thickness = 1) {
  const width = Math.max(1.5, (Math.max(context.canvas.width, context.canvas.height) / 190) * thickness);
  context.lineCap = context.lineJoin = "round";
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
  const radius = context.canvas.width / 160;
  for (const [x, y] of centres) path.lineTo(x, y);
  for (const [x, y] of centres) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
  strokeOutlined(context, path, "#fff", 0.5);
}

/** @type {(context: Context, cells: number[], side: number) => void} */
export function markRegion(context, cells, side) {
  const inside = new Set(cells);
  const path = new Path2D();
  context.fillStyle = `${REGION}22`;
  for (const cell of cells) {
    const [x, y, width, height] = cellBox(context, cell, side);
    context.fillRect(x, y, width, height);
    /** @type {[boolean, [number, number], [number, number]][]} */
    const edges = [
      [inside.has(cell - side), [x, y], [x + width, y]],
      [inside.has(cell + side), [x, y + height], [x + width, y + height]],
      [cell % side > 0 && inside.has(cell - 1), [x, y], [x, y + height]],
      [cell % side < side - 1 && inside.has(cell + 1), [x + width, y], [x + width, y + height]],
    ];
    for (const [joined, from, to] of edges) {
      if (joined) continue;
      path.moveTo(...from);
      path.lineTo(...to);
    }
  }
  strokeOutlined(context, path, REGION, 0.8);
}
