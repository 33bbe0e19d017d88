// The loss at each training snapshot, with one of them marked. It carries its own style, so that a slide can draw it.

import { SERIES_COLOURS } from "../../../draw/palettes.js";
import { ACCENT } from "../../../draw/sheet.js";
import { svg } from "../../../widgets/dom.js";

/** @import { Content } from "../../../core/contracts.js" */

const [WIDTH, LEFT, RIGHT, TOP, BOTTOM] = [480, 28, 28, 10, 22];
const MOST_LABELS = 6;

/** @type {(step: number) => string} */
export const printStep = (step) => step.toLocaleString("en");

/**
 * Snapshots are taken on a log scale of steps, and are drawn evenly spaced, as they are on the slider.
 * @type {(snapshots: {step: number, loss: number}[], marked: number, height?: number) => SVGElement}
 */
export function lossCurve(snapshots, marked, height = 96) {
  const [last, most] = [snapshots.length - 1, 2 * Math.ceil(Math.max(...snapshots.map(({ loss }) => loss)) / 2)];
  /** @type {(index: number) => number} */
  const x = (index) => LEFT + 10 + (index / Math.max(1, last)) * (WIDTH - LEFT - RIGHT - 10);
  /** @type {(loss: number) => number} */
  const y = (loss) => height - BOTTOM - (loss / most) * (height - TOP - BOTTOM);
  /** @type {(content: Content, x: number, y: number, anchor?: string) => SVGElement} */
  const text = (content, x, y, anchor = "middle") =>
    svg("text", { x, y, "text-anchor": anchor, fill: "currentColor" }, content);
  /** @type {(count: number, opacity: number) => SVGElement} */
  const line = (count, opacity) =>
    svg("polyline", {
      points: snapshots
        .slice(0, count)
        .map(({ loss }, index) => `${x(index)},${y(loss)}`)
        .join(" "),
      fill: "none",
      style: `stroke: var(--accent, ${ACCENT})`, // The page has a lighter one in dark mode.
      "stroke-width": 2.5,
      opacity,
    });
  const every = Math.ceil(last / (MOST_LABELS - 1)) || 1;
  const { step, loss } = snapshots[marked];
  return svg(
    "svg.chart",
    {
      viewBox: `0 0 ${WIDTH} ${height}`,
      role: "img",
      "aria-label": `The loss during training. At step ${printStep(step)} it is ${loss.toFixed(2)}.`,
      "font-size": 16,
      "font-family": "system-ui, sans-serif",
    },
    [0, most / 2, most].map((tick) => [
      svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(tick), y2: y(tick), stroke: "currentColor", opacity: 0.2 }),
      text(tick, LEFT - 6, y(tick) + 5, "end"),
    ]),
    snapshots.map(
      ({ step }, index) =>
        (index === last || (index % every === 0 && last - index > every / 2)) &&
        text(printStep(step), x(index), height - BOTTOM + 17),
    ),
    text("by training step, on a log scale", WIDTH - RIGHT, TOP + 18, "end"),
    line(last + 1, 0.6),
    line(marked + 1, 1),
    svg("circle", { cx: x(marked), cy: y(loss), r: 7, fill: SERIES_COLOURS[1] }),
  );
}
