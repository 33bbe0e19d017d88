// Small SVG plots for the Scores view.

// Okabe and Ito's colours, which colour-blind viewers can tell apart.
const SERIES_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#f0e442"];

function niceTicks(low, high) {
  const rough = (high - low || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * unit >= rough) * unit;
  const first = Math.floor(low / step);
  return range(Math.max(2, Math.ceil(high / step) - first + 1)).map((index) => Number(((first + index) * step).toPrecision(6)));
}

// `series` are {colour, points: [{value, low?, high?}]}, one point per label. `rules` are {label, value}.
function lineChart(title, xTitle, labels, series, rules = []) {
  const [width, height, left, right, top, bottom] = [320, 210, 42, 12, 12, 40];
  const values = [...series.flatMap(({ points }) => points), ...rules].flatMap(({ value, low = value, high = value }) => [low, high]);
  const ticks = niceTicks(Math.min(...values), Math.max(...values));
  const x = (index) => left + ((index + 0.5) / labels.length) * (width - left - right);
  const y = (value) => height - bottom - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (height - top - bottom);
  const across = (description, value) => svg(description, { x1: left, x2: width - right, y1: y(value), y2: y(value) });
  const text = (content, atX, atY, anchor) => svg("text", { x: atX, y: atY, "text-anchor": anchor }, content);
  return card(title, svg("svg.chart", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}, against ${xTitle}` },
    ticks.map((tick) => [across("line.grid", tick), text(tick, left - 6, y(tick) + 4, "end")]),
    labels.map((label, index) => text(label, x(index), height - bottom + 17, "middle")),
    text(xTitle, (left + width - right) / 2, height - 4, "middle"),
    rules.map(({ label, value }) => [across("line.rule", value), text(label, left + 4, y(value) - 4, "start")]),
    series.map(({ colour, points }) => svg("g", { stroke: colour, fill: colour, "stroke-width": 2 },
      svg("polyline", { fill: "none", points: points.map(({ value }, index) => `${x(index)},${y(value)}`).join(" ") }),
      points.map(({ value, low, high }, index) => [
        low !== undefined && svg("line", { x1: x(index), x2: x(index), y1: y(low), y2: y(high), opacity: 0.55 }),
        svg("circle", { cx: x(index), cy: y(value), r: 3 }, svg("title", value.toPrecision(3))),
      ])))));
}

function swatch(colour, label) {
  const square = el("span.swatch");
  square.style.background = colour;
  return el("span.key", square, label);
}

function table(headings, rows) {
  return el("div.table", el("table",
    el("thead", el("tr", headings.map((heading) => el("th", { scope: "col" }, heading)))),
    el("tbody", rows.map(([name, ...cells]) => el("tr", el("th", { scope: "row" }, name), cells.map((cell) => el("td", cell)))))));
}
