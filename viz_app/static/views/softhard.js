// Soft and hard attention on one sentence, and hard attention's glimpses converging on α.

const SAMPLE_COUNTS = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000];

const softSide = (state) => traceOf(byLambda(sharedTraces(state)), state.lastSoft);
const hardSide = (state) => state.sampled ?? traceOf(sharedTraces(state).filter(isHard), state.model);

VIEWS["soft-hard"] = {
  label: "Soft vs hard",
  order: 2,
  available: (state) => sharedTraces(state).some(isHard) && sharedTraces(state).some(isSoft),
  traceAt: softSide,
  saved: (state) => ({ own: state.scene.own, shared: sharedTraces(state), rows: [softSide(state), hardSide(state)], model: state.model, compare: "soft-hard" }),
  build(app, scope) {
    const top = (state) => sharedTop([softSide(state), hardSide(state)]);
    const panel = (name, traceAt) => attentionPanel(app, scope, { name, size: MEDIUM, traceAt, top, path: true });
    const titled = (text, traceAt) => [text, bound(scope, el("span.note"), (state) => [traceAt(state).model.name], (name) => name !== "hard" && name)];
    return [
      comparisonPlayer(app, scope, softSide),
      el("div.columns",
        card(titled("Soft: a blend of all cells", softSide), panel("soft", softSide), el("div.equation", formula("ẑ = β ∑_i α_i a_i")), ownCaption(scope, softSide)),
        card(titled("Hard: one cell", hardSide), panel("hard", hardSide), glimpseControls(app, scope), ownCaption(scope, hardSide)),
        histogramCard(app, scope, top)),
      el("div.row.spread", legend(scope, top), sentenceNote(app, scope), displayControls(app, scope)),
    ];
  },
};

function glimpseControls(app, scope) {
  const reading = bound(scope, el("span.note"), (state) => [hardSide(state), shownStep(state, hardSide(state))], (trace, step) =>
    `${cellName(trace.location[step], trace.alpha[0].length)} · ${trace.decoding.seed === null ? "most attended" : `seed ${trace.decoding.seed}`}`);
  const argmax = button("Most attended", () => {
    app.cancel("sentence");
    app.set({ sampled: null });
  });
  scope.watch((state) => [state.sampled], (sampled) => (argmax.disabled = !sampled));
  return [
    el("div.equation", formula("ẑ = β a_s"), reading),
    app.state.source && el("div.row.small", button("Sample again", () => app.sample(hardSide(app.state))), argmax),
  ];
}

function histogramCard(app, scope, top) {
  const slider = el("input", { type: "range", min: 0, max: SAMPLE_COUNTS.length - 1, "aria-label": "Samples",
    oninput: () => app.set({ samples: SAMPLE_COUNTS[slider.valueAsNumber] }) });
  const [count, distance] = [el("b.count"), el("p.own")];
  const select = (state) => [hardSide(state), shownStep(state, hardSide(state)), state.samples, top(state)];
  const canvas = photoPanel(app, scope, { name: "histogram", size: MEDIUM, label: "Histogram of sampled glimpses" }, select, (context, trace, step, samples, scaleTop) => {
    const alpha = mapsOf(trace)[step];
    const histogram = histogramOf(alpha, samples, (trace.decoding.seed ?? 0) * 64 + step);
    paintAttention(context, histogram, scaleTop, app.state);
    slider.value = SAMPLE_COUNTS.indexOf(samples);
    slider.setAttribute("aria-valuetext", samples);
    fill(count, samples.toLocaleString("en"));
    fill(distance, figure("Distance from the hard model’s α", totalVariation(histogram, alpha).toFixed(2), "Total variation: 0 is the same map, 1 is no overlap"),
      el("span.note.block", "Glimpses average to α. Soft attention uses that expectation and draws nothing."));
  });
  return card("Many glimpses, counted", canvas, el("div.transport", el("span.label", "Samples"), slider, count), distance);
}
