// A beam search as a tree: a column for each word, which holds the branches that were kept there.

import { clamp, range, remembered, sum } from "../../../core/numbers.js";
import { ACCENT, FAINT_INK, INK, textWidth, writeLine } from "../../../draw/sheet.js";
import { el, fill, svg } from "../../../widgets/dom.js";

/** @import { App, Content, Context, Scope } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { BeamSearch, Branch } from "../state.js" */

/** @typedef {Branch & {row: number, from: Node | null, last: boolean}} Node `last` if nothing grew from it */

const HINT = "Grey branches were dropped. Choose any word.";

/** @type {(score: number) => string} */
export const printScore = (score) => score.toFixed(2).replace("-", "−");

/** Each branch stands as near to its parent's row as its column allows, so that no lines cross. */
const layoutOf = remembered((/** @type {BeamSearch} */ { branches }) => {
  /** @type {Node[][]} */
  const columns = range(1 + Math.max(...branches.map(({ step }) => step))).map(() => []);
  /** @type {Node[]} */
  const nodes = [];
  for (const branch of branches) {
    const from = branch.parent === null ? null : nodes[branch.parent];
    if (from) from.last = false;
    const node = { ...branch, row: 0, from, last: true };
    nodes.push(node);
    columns[branch.step].push(node);
  }
  const rows = Math.max(...columns.map((column) => column.length));
  for (const column of columns) {
    column.sort((a, b) => parentRow(a) - parentRow(b));
    for (const [index, node] of column.entries())
      node.row = clamp(parentRow(node), (column[index - 1]?.row ?? -1) + 1, rows - column.length + index);
  }
  return { columns, rows };
});

/** @type {(node: Node) => number} */
const parentRow = (node) => node.from?.row ?? 0;

/** @type {(node: Node, chosen: number) => "chosen" | "finished" | "dropped"} */
const fateOf = ({ captions }, chosen) =>
  captions.includes(chosen) ? "chosen" : captions.length ? "finished" : "dropped";

/** @type {(node: Node | null) => string[]} */
const wordsTo = (node) => (node ? [...wordsTo(node.from), node.word] : []);

/** @type {(node: Node) => string} */
function describeNode(node) {
  const start = `“${wordsTo(node).join(" ")}” scored ${printScore(node.score)}`;
  if (node.captions.length) return `${start}, and leads to ${node.captions.length} of the finished captions.`;
  if (!node.last) return `${start}. All that grew from it was dropped later.`;
  return node.word === "<end>"
    ? `${start}. It had ended, but better captions took its place.`
    : `${start}. No next word kept it among the best, so it was dropped.`;
}

/**
 * @param {App} app
 * @param {Scope} scope
 * @param {object} given
 * @param {Content} given.title
 * @param {HTMLElement} given.map the shown word's map, for a screen on which the large one is out of sight
 * @param {(state: State) => [caption: number, step: number]} given.shown
 * @param {(caption: number, step: number) => void} given.show
 */
export function searchTree(app, scope, { title, map, shown, show }) {
  const note = el("p.note", { "aria-live": "polite" });
  const tree = el("div.tree", { role: "group", tabindex: 0, "aria-label": "Search tree" });
  /** @type {[Element, Node][]} */
  let parts = [];
  /** @type {(element: Element, node: Node) => Element} */
  function part(element, node) {
    parts.push([element, node]);
    return element;
  }
  /**
   * Marks one word, and says what became of it. A dropped word has no map.
   * @type {(node: Node | undefined) => void}
   */
  function mark(node) {
    for (const [element, each] of parts)
      if (element instanceof HTMLElement) element.setAttribute("aria-current", String(each === node));
    fill(note, node && describeNode(node));
    map.hidden = !node?.captions.length;
  }
  /** @type {(node: Node) => void} */
  function choose(node) {
    const [chosen] = shown(app.state);
    if (node.captions.length) show(node.captions.includes(chosen) ? chosen : node.captions[0], node.step);
    mark(node);
  }
  /** @type {(column: Node[], rows: number) => Content} */
  const edges = (column, rows) =>
    svg(
      "svg.edges",
      { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
      column.toReversed().map((node) => {
        const [start, end] = [parentRow(node), node.row].map((row) => (row + 0.5) / rows);
        return part(svg("path", { d: `M0 ${start}C.5 ${start} .5 ${end} 1 ${end}` }), node);
      }),
    );
  /** @type {(node: Node) => Content} */
  const word = (node) =>
    part(
      el(
        "button",
        { type: "button", style: `--row: ${node.row + 1}`, "data-last": node.last, onclick: () => choose(node) },
        node.word,
      ),
      node,
    );

  scope.watch(
    (state) => [state.beam_search],
    (answer) => {
      parts = [];
      const { columns = [], rows = 3 } = answer ? layoutOf(answer) : {};
      tree.style.setProperty("--rows", String(rows));
      fill(
        tree,
        columns.map((column) => [edges(column, rows), el("div.kept", column.map(word))]),
      );
    },
  );
  scope.watch(
    (state) => [...shown(state), state.beam_search],
    (chosen, step) => {
      for (const [element, node] of parts) element.setAttribute("data-fate", fateOf(node, chosen));
      mark(parts.find(([, node]) => node.step === step && node.captions.includes(chosen))?.[1]);
    },
  );
  return [el("h2", title, el("span.note", HINT)), tree, el("div.branch", map, note)];
}

/** @type {(context: Context, width: number, height: number, answer: BeamSearch, chosen: number, step: number) => void} */
export function drawTree(context, width, height, answer, chosen, step) {
  const { columns, rows } = layoutOf(answer);
  const line = height / rows;
  const ems = columns.map(
    (column) => Math.max(...column.map(({ word }) => textWidth(context, word, { size: 100, bold: true }))) / 100 + 0.3,
  );
  const size = Math.min(30, 0.7 * line, width / (sum(ems) + columns.length));
  const gap = (width - size * sum(ems)) / columns.length;
  const colours = { chosen: ACCENT, finished: INK, dropped: FAINT_INK };
  let x = 0;
  for (const [index, column] of columns.entries()) {
    const centre = x + gap + (size * ems[index]) / 2;
    for (const node of column.toReversed()) {
      const [fate, start, y] = [fateOf(node, chosen), (parentRow(node) + 0.5) * line, (node.row + 0.5) * line];
      const lit = fate === "chosen" && node.step === step;
      context.globalAlpha = fate === "dropped" ? 0.55 : 1;
      Object.assign(context, { strokeStyle: colours[fate], lineWidth: fate === "chosen" ? 4 : 1.5, fillStyle: ACCENT });
      context.stroke(new Path2D(`M${x} ${start}C${x + gap / 2} ${start} ${x + gap / 2} ${y} ${x + gap} ${y}`));
      if (lit) context.fillRect(x + gap, y - 0.7 * size, size * ems[index], 1.4 * size);
      const lettering = { size, bold: fate === "chosen", colour: lit ? "#fff" : colours[fate] };
      writeLine(context, node.word, centre, y, { ...lettering, align: "center" });
      const length = textWidth(context, node.word, lettering);
      if (fate === "dropped" && node.last) context.fillRect(centre - length / 2, y, length, 1.5);
    }
    x += gap + size * ems[index];
  }
}
