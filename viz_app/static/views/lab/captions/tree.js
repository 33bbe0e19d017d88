// A beam search as a tree: a column for each word, which holds the branches that were kept there.

import { clamp, decimal, range, remembered, sum } from "../../../core/numbers.js";
import { watch } from "../../../core/store.js";
import { ACCENT, FAINT_INK, INK, newSheet, textWidth } from "../../../draw/sheet.js";
import { card, el, fill, rebuilt, svg } from "../../../widgets/dom.js";

/** @import { BeamSearch, Branch } from "../state.js" */

/** @typedef {Branch & {row: number, from: Node | null, last: boolean}} Node `last` if nothing grew from it */

const HINT = "Grey branches were dropped. Choose any word.";
const [SIZE, GAP] = [16, 18]; // of the text, and between a word and the next, in the picture's units
/** A slide has none of the page's variables. */
const INKS = {
  chosen: `var(--accent, ${ACCENT})`,
  finished: `var(--ink, ${INK})`,
  dropped: `var(--muted, ${FAINT_INK})`,
};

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
  const start = `“${wordsTo(node).join(" ")}” scored ${decimal(node.score)}`;
  if (node.captions.length) return `${start}, and leads to ${node.captions.length} of the finished captions.`;
  if (!node.last) return `${start}. All that grew from it was dropped later.`;
  return node.word === "<end>"
    ? `${start}. It had ended, but better captions took its place.`
    : `${start}. No next word kept it among the best, so it was dropped.`;
}

/**
 * The tree as one picture, for the page and for a slide.
 * @param {BeamSearch} answer
 * @param {{downwards?: boolean, line?: number, choose?: (node: Node) => void}} [how] `line` is a word's height
 */
export function treePicture(answer, { downwards = false, line = 26, choose } = {}) {
  const { columns, rows } = layoutOf(answer);
  const ruler = newSheet(1, 1);
  const widths = columns.map((column) =>
    Math.max(line, ...column.map(({ word }) => 6 + textWidth(ruler, word, { size: SIZE, bold: true }))),
  );
  // A word has a length along the caption, and a breadth across the beam.
  const [lengths, breadth] = downwards ? [widths.map(() => line), Math.max(...widths)] : [widths, line];
  /** @type {(along: number, across: number) => number[]} */
  const xy = (along, across) => (downwards ? [across, along] : [along, across]);
  /** @param {number} step */
  const startOf = (step) => sum(lengths.slice(0, step)) + GAP * (step + 1);

  const parts = columns.flat().map((node) => {
    const [start, length] = [startOf(node.step), lengths[node.step]];
    const [from, to] = [parentRow(node), node.row].map((row) => (row + 0.5) * breadth);
    const [[x, y], [width, height]] = [xy(start + length / 2, to), xy(length, breadth - 2)];
    const bend = start - GAP / 2;
    const edge = svg("path", { d: `M${xy(start - GAP, from)}C${xy(bend, from)} ${xy(bend, to)} ${xy(start, to)}` });
    const box = svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 5 });
    const struck = node.last && node.captions.length === 0;
    const text = svg("text", { x, y, dy: "0.35em", "text-decoration": struck && "line-through" }, node.word);
    const onclick = () => choose?.(node);
    const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && onclick();
    const word = svg("g", { role: "button", tabindex: 0, "data-last": node.last, onclick, onkeydown }, box, text);
    return { node, edge, box, text, word };
  });

  /** @type {(chosen: number, current: Node | undefined) => void} */
  function mark(chosen, current) {
    for (const { node, edge, box, text, word } of parts) {
      const [fate, lit] = [fateOf(node, chosen), node === current];
      const [ink, dropped] = [INKS[fate], fate === "dropped"];
      Object.assign(edge.style, { stroke: ink, strokeWidth: fate === "chosen" ? 3 : 1.5, opacity: dropped ? 0.45 : 1 });
      Object.assign(box.style, { fill: lit ? INKS.chosen : ink, opacity: lit ? 1 : dropped ? 0 : 0.08 });
      Object.assign(text.style, { fill: lit ? "var(--on-accent, #fff)" : ink, fontWeight: dropped ? 400 : 600 });
      word.setAttribute("data-fate", fate);
      word.setAttribute("aria-current", String(lit));
    }
  }

  const [width, height] = xy(startOf(columns.length) - GAP, rows * breadth);
  const [edges, words] = [parts.map(({ edge }) => edge), parts.map(({ word }) => word)];
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "font-family": "system-ui, sans-serif", "--ems": width / SIZE },
    svg("g", { fill: "none" }, edges),
    svg("g", { "font-size": SIZE, "text-anchor": "middle" }, words),
  );
  return { picture, mark };
}

/** @type {(answer: BeamSearch, caption: number, step: number) => Node | undefined} */
export const nodeAt = (answer, caption, step) =>
  layoutOf(answer).columns[step]?.find(({ captions }) => captions.includes(caption));

/**
 * `map` is the shown word's, for a screen on which the large one is out of sight.
 * @type {(app: App, title: Content, map: HTMLElement, shown: (state: State) => [caption: number, step: number]) => HTMLElement}
 */
export function searchTree(app, title, map, shown) {
  const note = el("p.note", { "aria-live": "polite" });
  const tree = el("div.tree", { role: "group", "aria-label": "Search tree" });
  rebuilt(
    tree,
    (state) => [state.beam_search],
    (answer) => {
      if (!answer) return null;
      const { picture, mark } = treePicture(answer, {
        downwards: matchMedia("(max-width: 560px)").matches,
        line: matchMedia("(pointer: coarse)").matches ? 40 : undefined,
        choose(node) {
          const { captions, step } = node;
          const [chosen] = shown(app.state);
          if (captions.length)
            app.set({ rank: 1 + (captions.includes(chosen) ? chosen : captions[0]), step, preview: null });
          show(node);
        },
      });
      /** @param {Node | undefined} node */
      function show(node) {
        mark(shown(app.state)[0], node);
        fill(note, node && describeNode(node));
        map.hidden = !node?.captions.length; // A dropped word has no map.
      }
      watch(shown, (chosen, step) => show(nodeAt(answer, chosen, step)));
      return picture;
    },
  );
  return card([title, el("span.note", HINT)], tree, el("div.branch", map, note));
}
