// One model's own caption, word by word.

VIEWS.explore = {
  label: "Explore",
  order: 1,
  available: () => true,
  traceAt: ownTrace,
  saved: (state) => savedCaption(state, state.scene.own, state.scene.shared),
  build(app, scope) {
    const about = bound(scope, el("span.note"), (state) => [ownTrace(state)], describeTrace);
    const below = el("div.row.small.spread", about, app.state.source && beamControl(app, scope));
    return singleModelView(app, scope, { traceAt: ownTrace, peers: (state) => state.scene.own, below });
  },
};

function beamControl(app, scope) {
  const widths = [1, 2, 3, 5, 10].map((value) => ({ value, label: String(value), title: value === 1 ? "Greedy search" : null }));
  return field("Beam", choice(scope, "Beam width", widths, (state) => ownTrace(state).decoding.beam, app.setBeam));
}
