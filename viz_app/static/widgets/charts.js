// Small SVG plots.

import { range } from "../core/numbers.js";
import { card, svg } from "./dom.js";

/** @import { Content } from "../core/contracts.js" */

/** @typedef {{value: number, low?: number, high?: number}} Point */

/** @type {(low: number, high: number) => number[]} */
function niceTicks(low, high) {
  const rough = (high - low || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5, 10].find((factor) => factor * unit >= rough) ?? 10) * unit;
  const first = Math.floor(low / step);
  return range(Math.max(2, Math.ceil(high / step) - first + 1)).map((index) =>
    Number(((first + index) * step).toPrecision(6)),
  );
}

/**
 * `series` are {colour, points: [{value, low?, high?}]}, one point per label. `rules` are {label, value}.
 * @type {(title: string, xTitle: string, labels: (string | number)[], series: {colour: string, points: Point[]}[], rules?: (Point & {label: string})[]) => HTMLElement}
 */
export function lineChart(title, xTitle, labels, series, rules = []) {
  const [width, height, left, right, top, bottom] = [320, 210, 42, 12, 12, 40];
  const values = [...series.flatMap(({ points }) => points), ...rules].flatMap(
    ({ value, low = value, high = value }) => [low, high],
  );
  const ticks = niceTicks(Math.min(...values), Math.max(...values));
  /** @type {(index: number) => number} */
  const x = (index) => left + ((index + 0.5) / labels.length) * (width - left - right);
  /** @type {(value: number) => number} */
  const y = (value) =>
    height - bottom - ((value - ticks[0]) / (Math.max(...ticks) - ticks[0])) * (height - top - bottom);
  /** @type {(description: string, value: number) => SVGElement} */
  const across = (description, value) => svg(description, { x1: left, x2: width - right, y1: y(value), y2: y(value) });
  /** @type {(content: Content, x: number, y: number, anchor: string) => SVGElement} */
  const text = (content, atX, atY, anchor) => svg("text", { x: atX, y: atY, "text-anchor": anchor }, content);
  return card(
    title,
    svg(
      "svg.chart",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}, against ${xTitle}` },
      ticks.map((tick) => [across("line.grid", tick), text(tick, left - 6, y(tick) + 4, "end")]),
      labels.map((label, index) => text(label, x(index), height - bottom + 17, "middle")),
      text(xTitle, (left + width - right) / 2, height - 4, "middle"),
      rules.map(({ label, value }) => [across("line.rule", value), text(label, left + 4, y(value) - 4, "start")]),
      series.map(({ colour, points }) =>
        svg(
          "g",
          { stroke: colour, fill: colour, "stroke-width": 2 },
          svg("polyline", {
            fill: "none",
            points: points.map(({ value }, index) => `${x(index)},${y(value)}`).join(" "),
          }),
          points.map(({ value, low, high }, index) => [
            low !== undefined &&
              high !== undefined &&
              svg("line", { x1: x(index), x2: x(index), y1: y(low), y2: y(high), opacity: 0.55 }),
            svg("circle", { cx: x(index), cy: y(value), r: 3 }, svg("title", value.toPrecision(3))),
          ]),
        ),
      ),
    ),
  );
}
