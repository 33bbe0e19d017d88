// What the model would say on reading each single cell, and how well soft attention stands in for that.

import { mapsOf, peakOf, sharedTop } from "../../core/maps.js";
import { clamp, remembered } from "../../core/numbers.js";
import { gridSide, ownTrace } from "../../core/traces.js";
import { cellName, percent } from "../../core/wording.js";
import { cellBox, markCell } from "../../draw/marks.js";
import { SERIES_COLOURS } from "../../draw/palettes.js";
import { modelControls } from "../../widgets/controls.js";
import { bound, el, formula } from "../../widgets/dom.js";
import { LARGE, photoPanel, pointable, stage } from "../../widgets/panels.js";
import { caption } from "../../widgets/player.js";
import { bar, swatch, table, wordBars } from "../../widgets/readouts.js";
import { figure } from "../../widgets/terms.js";
import { pinnedWord } from "./step.js";

/** @import { Content, Context, View } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { WhatIf } from "./state.js" */

const PREDICTIONS = { mixture: "Exact mixture", nwgm: "Geometric mean", soft: "Soft" };

/** @type {View} */
export const whatIfView = {
  name: "what-if",
  label: "What if it looked here?",
  inLab: true,
  still: true,
  needs: ["what_if"],
  traceAt: ownTrace,
  saved: (state) => ({ rows: [ownTrace(state)], top: sharedTop(state.scene.own) }),
  slide: () => null,
  build(app, scope) {
    const side = gridSide(app.state);
    app.keepAnswered(scope, "what_if", "Trying every cell", pinnedWord, (trace, step) => ({ trace, step }));
    /** @type {(state: State) => [WhatIf | null, number]} */
    const select = (state) => [state.what_if, inspectedCell(state)];
    const label = "The word that each cell would give. Arrow keys move between cells.";
    const canvas = photoPanel(app, scope, { name: "main", size: LARGE, label }, select, (context, answer, cell) => {
      if (!answer) return;
      paintWinners(context, answer, side);
      markCell(context, cell, side, "#fff");
      labelCell(context, cell, side, answer.by_cell[cell][0][0]);
    });
    canvas.tabIndex = 0;
    canvas.addEventListener("keydown", (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -side, ArrowDown: side }[event.key];
      if (!move) return;
      event.preventDefault();
      app.set({ cell: clamp(inspectedCell(app.state) + move, 0, side * side - 1) });
    });
    const key = bound(
      scope,
      el("div.keys"),
      (state) => [state.what_if],
      (answer) =>
        answer && winners(answer).map(([word, count], index) => swatch(SERIES_COLOURS[index], `${word} (${count})`)),
    );
    return stage(
      app,
      scope,
      pointable(app, canvas),
      key,
      modelControls(app, scope),
      caption(app, scope, ownTrace),
      bound(
        scope,
        el("div.what-if"),
        select,
        (answer, cell) =>
          answer && [
            el("h2", `Reading only ${cellName(cell, side)}, it would say`),
            wordBars(answer.by_cell[cell], answer.by_cell[cell][0][0]),
          ],
      ),
      bound(
        scope,
        el("div.approximation"),
        (state) => [state.what_if],
        (answer) => answer && approximations(answer),
      ),
    );
  },
};

/**
 * Until the visitor points at a cell, the most attended one is shown.
 * @type {(state: State) => number}
 */
function inspectedCell(state) {
  const [trace, step] = pinnedWord(state);
  const map = mapsOf(trace)[step];
  return state.cell ?? map.indexOf(peakOf(map));
}

/**
 * The words that win the most cells, each with its count.
 * @type {(answer: WhatIf) => [string, number][]}
 */
const winners = remembered((answer) => {
  const counts = new Map();
  for (const [[word]] of answer.by_cell) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, 5);
});

/** @type {(context: Context, answer: WhatIf, side: number) => void} */
function paintWinners(context, answer, side) {
  const words = winners(answer).map(([word]) => word);
  answer.by_cell.forEach(([[word]], cell) => {
    const [x, y, width, height] = cellBox(context, cell, side);
    context.fillStyle = `${SERIES_COLOURS[words.indexOf(word)] ?? "#777777"}80`;
    context.fillRect(x + 1, y + 1, width - 2, height - 2);
  });
}

/** @type {(context: Context, cell: number, side: number, word: string) => void} */
function labelCell(context, cell, side, word) {
  const [x, y, width, height] = cellBox(context, cell, side);
  const size = Math.max(context.canvas.width, context.canvas.height) / 22;
  Object.assign(context, {
    font: `600 ${size}px system-ui, sans-serif`,
    textAlign: "center",
    textBaseline: "middle",
    fillStyle: "#000c",
  });
  const boxWidth = context.measureText(word).width + size;
  const centreX = clamp(x + width / 2, boxWidth / 2, context.canvas.width - boxWidth / 2);
  const centreY = y > 2 * size ? y - size : y + height + size;
  context.fillRect(centreX - boxWidth / 2, centreY - size * 0.75, boxWidth, size * 1.5);
  context.fillStyle = "#fff";
  context.fillText(word, centreX, centreY);
}

/** @type {(answer: WhatIf) => Content} */
function approximations(answer) {
  const equations = { mixture: "∑_i α_i p_i", nwgm: "∝ ∏_i {p_i}^{α_i}", soft: "p(∑_i α_i a_i)" };
  const names = /** @type {(keyof typeof PREDICTIONS)[]} */ (Object.keys(PREDICTIONS));
  return [
    el("h2", "Does soft attention approximate hard?"),
    table(
      ["", ...names.map((name) => [PREDICTIONS[name], " ", formula(equations[name])])],
      answer.words
        .slice(0, 3)
        .map((word, row) => [
          word,
          ...names.map((name) => el("div.gauge", bar(answer[name][row]), percent(answer[name][row]))),
        ]),
    ),
    el(
      "p.figures",
      { title: "Total variation: 0 is the same prediction, 1 is no overlap" },
      "Distances:",
      Object.entries(answer.distances).map(([pair, distance]) =>
        figure(pair.replace("nwgm", "geometric").replace("-", " to "), distance.toFixed(2)),
      ),
    ),
  ];
}
