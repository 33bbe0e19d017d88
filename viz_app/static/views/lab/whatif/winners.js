// The word that each cell would give, drawn on the photo.

import { mapsOf } from "../../../core/maps.js";
import { clamp, remembered, sum } from "../../../core/numbers.js";
import { paintOutline } from "../../../draw/attention.js";
import { fillBox, mutePhoto } from "../../../draw/canvas.js";
import { cellBox, markCell } from "../../../draw/marks.js";
import { REGION, SERIES_COLOURS } from "../../../draw/palettes.js";
import { textWidth, writeLine } from "../../../draw/sheet.js";

/** @import { WhatIf } from "../state.js" */

// The brightest of the series, since they lie on a dim photo. The first blue and the vermilion are left out.
const COLOURS = [5, 1, 2, 3, 6].map((index) => SERIES_COLOURS[index]);
const OTHER = "#c8c8d0";

/**
 * The words that win the most cells, and then all others together.
 * @type {(answer: WhatIf) => {word: string | null, label: string, colour: string}[]}
 */
export const keyOf = remembered((answer) => {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const [[word]] of answer.by_cell) counts.set(word, (counts.get(word) ?? 0) + 1);
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);
  const rest = sum(ranked.slice(COLOURS.length).map(([, count]) => count));
  return [
    ...ranked
      .slice(0, COLOURS.length)
      .map(([word, count], index) => ({ word, label: `${word} (${count})`, colour: COLOURS[index] })),
    ...(rest ? [{ word: null, label: `other words (${rest})`, colour: OTHER }] : []),
  ];
});

/**
 * The dots are opaque, so that they have the very colours of their key. A dot's area is its word's probability.
 * @type {(context: Context, answer: WhatIf, trace: Trace, step: number, look: Look) => void}
 */
export function paintWinners(context, answer, trace, step, look) {
  if (look.colours !== "photo") mutePhoto(context);
  for (const [cell, [[word, probability]]] of answer.by_cell.entries()) {
    const [x, y, width, height] = cellBox(context, cell, trace.alpha[0].length);
    const largest = 0.36 * Math.min(width, height);
    context.beginPath();
    context.arc(x + width / 2, y + height / 2, largest * Math.sqrt(Math.max(0.1, probability)), 0, 2 * Math.PI);
    const fillStyle = keyOf(answer).find((entry) => entry.word === word)?.colour ?? OTHER;
    Object.assign(context, { fillStyle, strokeStyle: "#000a", lineWidth: largest / 5 });
    context.stroke();
    context.fill();
  }
  paintOutline(context, mapsOf(trace)[step], look);
}

/** @type {(context: Context, answer: WhatIf, cell: number, side: number) => void} */
export function labelCell(context, answer, cell, side) {
  const [[word]] = answer.by_cell[cell];
  const [x, y, width, height] = cellBox(context, cell, side);
  const size = Math.max(context.canvas.width, context.canvas.height) / 22;
  markCell(context, cell, side, REGION);
  const lettering = /** @type {const} */ ({ size, bold: true, align: "center", colour: "#fff" });
  const boxWidth = textWidth(context, word, lettering) + size;
  const centreX = clamp(x + width / 2, boxWidth / 2, context.canvas.width - boxWidth / 2);
  const centreY = y > 2 * size ? y - size : y + height + size;
  fillBox(context, [centreX - boxWidth / 2, centreY - size * 0.75, boxWidth, size * 1.5], "#000d", size / 4);
  writeLine(context, word, centreX, centreY, lettering);
}

/** @type {(context: Context, answer: WhatIf, y: number, width: number, size: number) => void} */
export function drawKey(context, answer, y, width, size) {
  let [left, middle] = [0, y + size];
  for (const { label, colour } of keyOf(answer)) {
    const length = textWidth(context, label, { size }) + 1.1 * size;
    if (left > 0 && left + length > width) [left, middle] = [0, middle + 1.3 * size];
    fillBox(context, [left, middle - 0.4 * size, 0.8 * size, 0.8 * size], colour, 0.4 * size);
    writeLine(context, label, left + 1.1 * size, middle, { size });
    left += length + 0.7 * size;
  }
}
