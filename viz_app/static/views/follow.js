// Make the model say any sentence, true or false.

const needsLiveModel = (state) => Boolean(state.source);
const followedTraces = (state) => state.followed ?? state.scene.own;
const followedTrace = (state) => traceOf(followedTraces(state), state.model);

VIEWS.follow = {
  label: "Follow a sentence",
  order: 4,
  inLab: true,
  available: needsLiveModel,
  traceAt: followedTrace,
  saved: (state) => savedCaption(state, followedTraces(state), sharedTraces(state)),
  build(app, scope) {
    const input = el("input", { type: "text", "aria-label": "Sentence", dir: "auto", autocomplete: "off",
      placeholder: `Any caption, true or false (up to ${app.data.server.maxWords} words)` });
    scope.watch((state) => [state.followed], (followed) => (input.value = followed?.[0].decoding.sentence ?? ""));
    const above = el("form.sentence", { onsubmit(event) {
      event.preventDefault();
      app.follow(input.value, { playing: false });
    } }, input, el("button.button", { "data-primary": true }, "Follow"));
    const below = bound(scope, el("p.note"), (state) => [followedTrace(state)], (trace) => [
      trace.decoding.sentence === null ? "This is the model’s own caption. " : "",
      `Under each word is its probability. Their geometric mean is ${percent(Math.exp(sum(trace.log_prob) / trace.words.length))}.`,
      trace.unknown.includes(true) && " Words marked “unknown” are outside the vocabulary: the model sees <unk>.",
    ]);
    const decorate = (element, trace, step) => {
      element.dataset.under = trace.unknown[step] ? "unknown" : percent(Math.exp(trace.log_prob[step]));
    };
    return singleModelView(app, scope, { traceAt: followedTrace, peers: followedTraces, above, below, decorate });
  },
};
