// One panel per value of λ, on one sentence and one scale.

const lambdaTraces = (state) => byLambda(sharedTraces(state));

VIEWS.lambda = {
  label: "λ",
  order: 3,
  available: (state) => lambdaTraces(state).length > 1,
  traceAt: (state) => lambdaTraces(state)[0],
  saved: (state) => ({ own: state.scene.own, shared: sharedTraces(state), rows: lambdaTraces(state), model: state.model, compare: "lambda" }),
  build(app, scope) {
    const top = (state) => sharedTop(lambdaTraces(state));
    const cards = lambdaTraces(app.state).map(({ model }) => {
      const traceAt = (state) => traceOf(sharedTraces(state), model.name);
      return card(`λ = ${lambdaLabel(model)}`,
        attentionPanel(app, scope, { name: model.name, size: SMALL, traceAt, top }),
        ownCaption(scope, traceAt),
        coverage(app, scope, model.name, traceAt));
    });
    return [
      comparisonPlayer(app, scope, this.traceAt),
      el("div.columns", cards),
      el("div.row.spread",
        legend(scope, top),
        el("div.legend", "coverage: none", ramp(DIVERGING_PALETTE), "4 × even"),
        sentenceNote(app, scope),
        displayControls(app, scope)),
      el("div.explanation",
        formula('"loss" = − "log " p(y ∣ a) + λ ∑_i {(1 − ∑_t α_{ti})}^2'),
        el("p", "The penalty asks every cell to receive the same attention over the whole sentence. ",
          "As λ grows, the coverage map evens out towards white, mostly because each word’s map gets flatter. ",
          "Uniform attention, which looks at nothing in particular, has the lowest penalty of all.")),
    ];
  },
};

function coverage(app, scope, name, traceAt) {
  const figures = el("p.figures");
  const select = (state) => [traceAt(state), shownStep(state, traceAt(state))];
  const canvas = photoPanel(app, scope, { name: `coverage-${name}`, size: THUMBNAIL, label: `Attention of ${name}, summed over the words so far` }, select, (context, trace, step) => {
    paintCoverage(context, coverageOf(trace)[step]);
    fill(figures,
      el("span.note", "Coverage so far"),
      figure("penalty over floor", excessPenalty(trace, step).toFixed(3), "The penalty of the words so far, less the part that no attention can remove"),
      figure("entropy", entropyOf(mapsOf(trace)[step]).toFixed(2), "Of this word’s map, in nats. Uniform is 5.28"));
  });
  return el("div.coverage", canvas, figures);
}
