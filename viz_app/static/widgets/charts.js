// Small SVG plots. They carry their own style, so that a slide can draw them too.

import { range } from "../core/numbers.js";
import { SERIES_COLOURS } from "../draw/palettes.js";
import { INK } from "../draw/sheet.js";
import { svg } from "./dom.js";

/** @typedef {Estimate & {at?: number}} Point `at` is the index of its label, unless that is its own index */
/** @typedef {{colour: string, points: Point[], radius?: number}} Series */

const WIDTH = 320;
const [TITLE_HEIGHT, BAR_HEIGHT] = [18, 36];

/** @type {(low: number, high: number, most: number) => number[]} */
function niceTicks(low, high, most) {
  const rough = (high - low || 1) / most;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5, 10].find((factor) => factor * unit >= rough) ?? 10) * unit;
  const first = Math.floor(low / step);
  return range(Math.max(2, Math.ceil(high / step) - first + 1)).map((index) =>
    Number(((first + index) * step).toPrecision(6)),
  );
}

/** @type {(label: string, size: number[], ...contents: Content[]) => SVGElement} */
const plot = (label, [width, height], ...contents) =>
  svg(
    "svg.chart",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": label,
      "font-size": 12,
      "font-family": "system-ui, sans-serif",
    },
    contents,
  );

/** @type {(content: Content, x: number, y: number, anchor: string) => SVGElement} */
const text = (content, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor, fill: "currentColor" }, content);

/** @type {(title: string, xTitle: string, labels: (string | number)[], series: Series[], rules?: (Estimate & {label: string})[], size?: [number, number]) => SVGElement} */
export function linePlot(title, xTitle, labels, series, rules = [], [width, height] = [WIDTH, 200]) {
  const [left, right, top, bottom] = [42, 12, 12, 40];
  const values = [...series.flatMap(({ points }) => points), ...rules].flatMap(
    ({ value, low = value, high = value }) => [low, high],
  );
  const ticks = niceTicks(Math.min(...values), Math.max(...values), height / 50);
  /** @type {(index: number) => number} */
  const x = (index) => left + ((index + 0.5) / labels.length) * (width - left - right);
  /** @type {(value: number) => number} */
  const y = (value) =>
    height - bottom - ((value - ticks[0]) / (Math.max(...ticks) - ticks[0])) * (height - top - bottom);
  /** @type {(value: number, style: import("./dom.js").Attributes) => SVGElement} */
  const across = (value, style) =>
    svg("line", { x1: left, x2: width - right, y1: y(value), y2: y(value), stroke: "currentColor", ...style });
  const every = Math.ceil(labels.length / 10);
  return plot(
    `${title}, against ${xTitle}`,
    [width, height],
    ticks.map((tick) => [across(tick, { opacity: 0.2 }), text(tick, left - 6, y(tick) + 4, "end")]),
    labels.map((label, index) => index % every === 0 && text(label, x(index), height - bottom + 17, "middle")),
    text(xTitle, (left + width - right) / 2, height - 4, "middle"),
    rules.map(({ label, value }) => [
      across(value, { "stroke-dasharray": "4 4" }),
      text(label, left + 4, y(value) - 4, "start"),
    ]),
    // Where lines coincide, the first is on top.
    series.toReversed().map(({ colour, points, radius = every > 1 ? 1.5 : 3 }) =>
      svg(
        "g",
        { stroke: colour, fill: colour, "stroke-width": 2 },
        svg("polyline", {
          fill: "none",
          points: points.map(({ value, at }, index) => `${x(at ?? index)},${y(value)}`).join(" "),
        }),
        points.map(({ value, low, high, at }, index) => [
          low !== undefined &&
            high !== undefined &&
            svg("line", { x1: x(at ?? index), x2: x(at ?? index), y1: y(low), y2: y(high), opacity: 0.55 }),
          svg("circle", { cx: x(at ?? index), cy: y(value), r: radius }, svg("title", value.toPrecision(3))),
        ]),
      ),
    ),
  );
}

/**
 * A title, and bars from zero, each under its label, with its interval. A grey one is a control.
 * @type {(title: string, bars: (Estimate & {label: string, grey?: boolean})[], print: (value: number) => string) => SVGElement}
 */
export function barPlot(title, bars, print) {
  const most = Math.max(1e-9, ...bars.map(({ value, high = value }) => high));
  /** @type {(value: number) => number} */
  const x = (value) => 1 + (Math.max(0, value) / most) * (WIDTH - 64);
  return plot(
    `${title}: ${bars.map(({ label, value }) => `${label} ${print(value)}`).join(", ")}`,
    [WIDTH, TITLE_HEIGHT + BAR_HEIGHT * bars.length],
    svg("g", { "font-weight": 650 }, text(title, 0, 13, "start")),
    bars.map(({ label, value, low = value, high = value, grey }, index) =>
      svg(
        "g",
        { transform: `translate(0 ${TITLE_HEIGHT + BAR_HEIGHT * (index + 1) - 30})` },
        text(label, 0, 11, "start"),
        svg("rect", { y: 16, width: x(value), height: 12, rx: 2, fill: grey ? "#9a99ad" : SERIES_COLOURS[0] }),
        svg("line", { x1: x(low), x2: x(high), y1: 22, y2: 22, stroke: "currentColor", "stroke-width": 1.5 }),
        text(print(value), x(high) + 6, 26, "start"),
      ),
    ),
  );
}

/**
 * A plot as a slide's `draw`.
 * @type {(chart: SVGElement) => NonNullable<SlidePanel["draw"]>}
 */
export const drawPlot = (chart) => async (context, width, height) => {
  for (const [name, value] of Object.entries({ width, height, color: INK })) chart.setAttribute(name, String(value));
  const image = Object.assign(new Image(), {
    src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(chart))}`,
  });
  await image.decode();
  context.drawImage(image, 0, 0);
};
