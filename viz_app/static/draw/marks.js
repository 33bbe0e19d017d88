// Cells, paths and regions, marked on the photo.

import { shapeOf } from "../core/maps.js";
import { MARKER, REGION } from "./palettes.js";

/** @type {(context: Context, cell: number, grid: Grid) => Box} */
export function cellBox({ canvas }, cell, grid) {
  const { rows, columns } = shapeOf(grid);
  const [width, height] = [canvas.width / columns, canvas.height / rows];
  return [(cell % columns) * width, Math.floor(cell / columns) * height, width, height];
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

/** @type {(context: Context, cell: number, grid: Grid, colour?: string) => void} */
export function markCell(context, cell, grid, colour = MARKER) {
  const path = new Path2D();
  path.rect(...cellBox(context, cell, grid));
  strokeOutlined(context, path, colour);
}

/** @type {(context: Context, cells: number[], grid: Grid) => void} */
export function markPath(context, cells, grid) {
  const path = new Path2D();
  const centres = cells
    .map((cell) => cellBox(context, cell, grid))
    .map(([x, y, width, height]) => [x + width / 2, y + height / 2]);
  const radius = context.canvas.width / 200;
  for (const [x, y] of centres) path.lineTo(x, y);
  for (const [x, y] of centres) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
  strokeOutlined(context, path, "#8fd3dc", 0.4);
}

/** @type {(context: Context, draws: Draw[], grid: Grid) => void} */
export function markDots(context, draws, grid) {
  const radius = Math.max(context.canvas.width, context.canvas.height) / (draws.length > 100 ? 220 : 80);
  Object.assign(context, { fillStyle: MARKER, strokeStyle: "#000", lineWidth: radius / 3 });
  for (const { cell, across, down } of draws) {
    const [x, y, width, height] = cellBox(context, cell, grid);
    context.beginPath();
    context.arc(x + (0.15 + 0.7 * across) * width, y + (0.15 + 0.7 * down) * height, radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
}

/** @type {(context: Context, cells: number[], grid: Grid) => Path2D} */
export function areaOf(context, cells, grid) {
  const area = new Path2D();
  for (const cell of cells) area.rect(...cellBox(context, cell, grid));
  return area;
}

/**
 * The line between some cells and the rest.
 * @type {(context: Context, cells: number[], grid: Grid) => Path2D}
 */
export function borderOf(context, cells, grid) {
  const [inside, { columns }] = [new Set(cells), shapeOf(grid)];
  const path = new Path2D();
  /** @type {(joined: boolean, x: number, y: number, across: number, down: number) => void} */
  const edge = (joined, x, y, across, down) => {
    if (joined) return;
    path.moveTo(x, y);
    path.lineTo(x + across, y + down);
  };
  for (const cell of cells) {
    const [x, y, width, height] = cellBox(context, cell, grid);
    edge(inside.has(cell - columns), x, y, width, 0);
    edge(inside.has(cell + columns), x, y + height, width, 0);
    edge(cell % columns > 0 && inside.has(cell - 1), x, y, 0, height);
    edge(cell % columns < columns - 1 && inside.has(cell + 1), x + width, y, 0, height);
  }
  return path;
}

/** @type {(context: Context, cells: number[], grid: Grid, fill?: string) => void} */
export function markRegion(context, cells, grid, fill = `${REGION}22`) {
  context.fillStyle = fill;
  context.fill(areaOf(context, cells, grid));
  strokeOutlined(context, borderOf(context, cells, grid), REGION, 0.8);
}
