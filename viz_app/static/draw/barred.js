// Cells that a model was kept from. heatmap.py marks the same for the figures.

import { mapsOf, traceGrid } from "../core/maps.js";
import { range } from "../core/numbers.js";
import { allowedCells } from "../core/traces.js";
import { areaOf, borderOf, markRegion, strokeOutlined } from "./marks.js";
import { REGION } from "./palettes.js";

const COVER = "#14141c";
const STRIPES = 40; // along the photo's longer side

/**
 * Attention may not go there, but the photo shows through, because the encoder still saw it.
 * @type {(context: Context, cells: number[], grid: Grid) => void}
 */
function hatchCells(context, cells, grid) {
  const { width, height } = context.canvas;
  const gap = Math.max(6, Math.max(width, height) / STRIPES);
  context.save();
  context.clip(areaOf(context, cells, grid));
  context.beginPath();
  for (let x = 0; x < width + height; x += gap) {
    context.moveTo(x, 0);
    context.lineTo(x - height, height);
  }
  Object.assign(context, { strokeStyle: `${REGION}88`, lineWidth: gap / 8 });
  context.stroke();
  context.restore();
  strokeOutlined(context, borderOf(context, cells, grid), REGION, 0.8);
}

/**
 * Hatches the cells that it may not look at for this word, and covers those that it cannot see.
 * @type {(context: Context, trace: Trace, step: number) => void}
 */
export function markBarred(context, trace, step) {
  const [grid, allowed] = [traceGrid(trace), allowedCells(trace, step)];
  const barred = allowed ? range(mapsOf(trace)[step].length).filter((cell) => !allowed.includes(cell)) : [];
  if (barred.length) hatchCells(context, barred, grid);
  if (trace.hidden?.length) markRegion(context, trace.hidden, grid, COVER);
}
