import assert from "node:assert/strict";
import { test } from "node:test";
import { drawCells, histogramOf, mapsOf, sharedTop, totalVariation } from "../../viz_app/static/core/maps.js";
import { range, sum } from "../../viz_app/static/core/numbers.js";
import { contours, halfOutline, halfRegion, isNearlyFlat } from "../../viz_app/static/core/outline.js";
import { thingsOf } from "../../viz_app/static/core/summary.js";
import { cellName, fileName } from "../../viz_app/static/core/wording.js";

const centreOf = (cell, side) => [((cell % side) + 0.5) / side, (Math.floor(cell / side) + 0.5) / side];
const mapOf = (shares) => range(196).map((cell) => 196 * (shares[cell] ?? 0));

test("the half region is the fewest cells that hold half, and a flat map has none that stand out", () => {
  assert.deepEqual(halfRegion(mapOf({ 5: 0.3, 9: 0.25, 20: 0.24, 90: 0.21 })), { cells: [5, 9], share: 2 / 196 });
  const flat = halfRegion(Array(196).fill(1));
  assert.deepEqual([flat.cells.length, flat.share], [196, 0.5]);
});

test("each part of the region gets one loop round its own cell, in a corner too", () => {
  const centres = halfOutline(mapOf({ 0: 0.3, 100: 0.3, 50: 0.2, 150: 0.2 })).map((loop) =>
    [0, 1].map((axis) => Math.floor((14 * loop.reduce((total, point) => total + point[axis], 0)) / loop.length)),
  );
  assert.deepEqual(centres, [
    [0, 0],
    [2, 7],
  ]);
  assert.equal(contours([1, 1, 1, 1, 0, 1, 1, 1, 1], 0.5).length, 2, "a hole has its own");
});

/** Maps with one hill for each word, at [row, column], or flat for null. */
function hills(words, centres, rows = 14, columns = 14) {
  const alpha = centres.map((centre) => {
    const height = (row, column) => (centre ? Math.exp(-((row - centre[0]) ** 2 + (column - centre[1]) ** 2) / 5) : 1);
    const map = range(rows).map((row) => range(columns).map((column) => height(row, column)));
    const total = sum(map.flat());
    return map.map((row) => row.map((value) => value / total));
  });
  return { words, alpha };
}

function isInside([x, y], loops) {
  const crossings = loops.flatMap((loop) =>
    loop.filter(([x1, y1], point) => {
      const [x2, y2] = loop.at(point - 1);
      return y1 > y !== y2 > y && x < x1 + ((y - y1) / (y2 - y1)) * (x2 - x1);
    }),
  );
  return crossings.length % 2 === 1;
}

/** The share of a map's attention that lies inside its line. */
function heldBy(map, rows, columns) {
  const inside = range(120 ** 2)
    .map((point) => centreOf(point, 120))
    .filter((point) => isInside(point, halfOutline(map)));
  return sum(inside.map(([x, y]) => map[Math.floor(y * rows) * columns + Math.floor(x * columns)])) / 120 ** 2;
}

test("on any grid the unit is an even share, and the line holds half of the attention", () => {
  for (const [rows, columns] of [
    [7, 7],
    [9, 16],
    [16, 5],
    [27, 27],
  ]) {
    const [map, even] = mapsOf(hills(["cat", "a"], [[rows - 3, 2], null], rows, columns));
    assert.ok(even.every((value) => Math.abs(value - 1) < 1e-9) && isNearlyFlat(even));
    assert.ok(Math.abs(heldBy(map, rows, columns) - 0.5) < 0.03, `${rows} × ${columns}`);
    assert.equal(cellName(map.indexOf(Math.max(...map)), { rows, columns }), `row ${rows - 2}, column 3`);
  }
});

test("the line holds the peak and about half, whatever lies in a corner or in a broad patch", () => {
  const corner = range(64).map((cell) => 64 * ({ 27: 0.6, 0: 0.4 }[cell] ?? 0));
  const patch = range(64).map((cell) => (64 * (cell === 54 ? 1.1 : Number(cell < 16))) / 17.1);
  const scattered = range(20).map((seed) => histogramOf(drawCells(Array(64).fill(1), 2 + seed, seed), 64));
  for (const map of [corner, patch, ...scattered]) {
    assert.ok(isInside(centreOf(map.indexOf(Math.max(...map)), 8), halfOutline(map)));
    assert.ok(Math.abs(heldBy(map, 8, 8) - 0.5) < 0.08, String(heldBy(map, 8, 8)));
  }
});

/** The things of a sentence whose maps lie on one hill, apart from those that `centres` moves. */
function named(sentence, attention = "soft", centres = {}) {
  const words = sentence.split(" ");
  const trace = hills(
    words,
    words.map((word) => (word in centres ? centres[word] : [4, 4])),
  );
  return thingsOf({ ...trace, model: { attention } })
    .map(({ name }) => name)
    .join("; ");
}

test("a thing has its whole name", () => {
  for (const [sentence, names] of [
    ["Two men, dogs and a red tennis racket standing near a building . <end>", "men; dogs; tennis racket; building"],
    ["a young boy eating two hot dogs on a hot day", "boy; hot dogs"],
    ["a red double decker bus in a parking lot", "double decker bus; parking lot"],
    ["a soda can next to a large body of water", "soda can; body of water"],
    ["a photo of a group of horses and the head of a cow", "horses; head; cow"],
    ["a dog leaps over a fighter jet", "dog; fighter jet"],
  ])
    assert.equal(named(sentence), names);
});

test("a flat map and a model without attention outline nothing, and another model's labels stay apart", () => {
  assert.equal(named("a kite in the sky", "soft", { sky: null }), "kite");
  assert.equal(named("a kite in the sky", "none"), "");
  assert.equal(named("cat dog bed", "external", { cat: [11, 11] }), "cat; dog bed");
});

test("a saved trace keeps the scale that it was seen on", () => {
  const flat = hills(["cat"], [null]);
  assert.deepEqual(
    [undefined, "8", "Infinity"].map((top) => sharedTop([{ ...flat, screen: { top } }])),
    [4, 8, 4],
  );
});

test("more draws keep the earlier ones, and approach the map", () => {
  const map = mapOf({ 3: 0.7, 195: 0.3 });
  assert.deepEqual(drawCells(map, 50, 1).slice(0, 5), drawCells(map, 5, 1));
  assert.ok(totalVariation(histogramOf(drawCells(map, 5000, 1), 196), map) < 0.03);
});

test("a file's name keeps letters of any script and nothing that a path could use", () => {
  assert.equal(fileName(["../kätzchen <b>", false, "soft-0.3"], "png"), "kätzchen-b_soft-0.3.png");
});
