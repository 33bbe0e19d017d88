// Controls and read-outs that several views share. `scope` keeps them in step with the state.

// One of several. `options` are {label, value, title, disabled}.
function choice(scope, label, options, selected, choose) {
  const buttons = options.map(({ label, value, title, disabled }) =>
    el("button", { type: "button", title, disabled, onclick: () => choose(value) }, label));
  scope.watch((state) => [selected(state)], (value) =>
    buttons.forEach((element, index) => element.setAttribute("aria-pressed", options[index].value === value)));
  return el("div.choice", { role: "group", "aria-label": label }, buttons);
}

function setting(app, scope, label, key, labels) {
  const options = labels.map(([value, text, title]) => ({ value, label: text, title }));
  return choice(scope, label, options, (state) => state[key], (value) => app.set({ [key]: value }));
}

// An element whose contents are rebuilt whenever the selected values change.
function bound(scope, element, select, contents) {
  scope.watch(select, (...values) => fill(element, contents(...values)));
  return element;
}

const field = (label, ...controls) => el("div.field", el("span.label", label), controls);
const lambdaLabel = ({ name, lam }) => (name === `soft-${lam}` ? `${lam}` : `${lam} (${name})`);

// Every position is a checkpoint, so the options come from the scene's models.
function modelControls(app, scope) {
  const [soft, hard] = [byLambda(app.state.scene.own), app.state.scene.own.filter(isHard)];
  const choose = (name) => app.set(choosingModel(app.state, name));
  const among = (label, traces, name) => choice(scope, label,
    traces.map(({ model }) => ({ label: name(model), value: model.name, title: model.name })), (state) => state.model, choose);
  const kinds = soft.length > 0 && hard.length > 0 && choice(scope, "Attention",
    [{ label: "Soft", value: "soft" }, { label: "Hard", value: "hard" }],
    (state) => ownTrace(state).model.attention,
    (kind) => choose(traceOf(kind === "soft" ? soft : hard, app.state.lastSoft).model.name));
  const lambdas = soft.length > 1 && among("λ", soft, lambdaLabel);
  const reason = el("span.note", "λ is part of the soft loss only");
  scope.watch((state) => [isHard(ownTrace(state))], (off) => {
    reason.hidden = !off;
    for (const element of lambdas ? lambdas.children : []) element.disabled = off;
  });
  return el("div.row", kinds, hard.length > 1 && among("Hard model", hard, (model) => model.name), lambdas && field("λ", lambdas, reason));
}

function displayControls(app, scope, { scale = false } = {}) {
  const opacity = el("input", { type: "range", min: 0, max: 1, step: 0.05, "aria-label": "Opacity", oninput: () => app.set({ opacity: opacity.valueAsNumber }) });
  scope.watch((state) => [state.opacity], (value) => (opacity.value = value));
  return el("div.row.small",
    setting(app, scope, "Cells", "smooth", [[true, "Smooth"], [false, "Raw cells"]]),
    setting(app, scope, "Colours", "colours", [["spotlight", "Spotlight"], ["heat", "Heat"]]),
    scale && setting(app, scope, "Scale", "scale", [
      ["shared", "Shared scale", "One scale for every word and model"],
      ["word", "Per word", "Each map is stretched to its own peak, so a flat map looks focused"],
    ]),
    field("Opacity", opacity));
}

function ramp(palette) {
  const canvas = el("canvas.ramp", { width: 256, height: 1, "aria-hidden": "true" });
  paintValues(canvas.getContext("2d"), range(256), 256, 255, palette);
  return canvas;
}

function legend(scope, top) {
  return bound(scope, el("div.legend"), (state) => [top(state), state.colours, state.opacity], (value, colours, opacity) =>
    ["0", ramp(attentionPalette(colours, opacity)), `${Number(value.toFixed(1))}${Number.isInteger(value) ? "+" : ""} × uniform`]);
}

function bar(share) {
  const filled = el("span");
  filled.style.width = `${100 * share}%`;
  return el("span.bar", filled);
}

// (word, probability) pairs as bars. `said` is the word that the caption has here.
function wordBars(ranking, said) {
  return el("ol.bars", ranking.map(([word, p]) =>
    el(word === said ? "li.said" : "li", el("span.clip", word), bar(p), el("span.number", percent(p)))));
}

// The likeliest words at a step. The caption's own word is always among them.
function alternatives(scope, traceAt) {
  return bound(scope, el("div", { "aria-label": "Likeliest words", role: "group" }),
    (state) => [traceAt(state), shownStep(state, traceAt(state))], (trace, step) => {
      const said = trace.unknown[step] ? "<unk>" : trace.words[step];
      const ranking = trace.alternatives[step].slice(0, 4);
      if (!ranking.some(([word]) => word === said)) ranking.splice(-1, 1, [said, Math.exp(trace.log_prob[step])]);
      return wordBars(ranking, said);
    });
}

const figure = (label, value, title) => el("span.figure", { title }, `${label} `, el("b", value));

function stepFigures(scope, traceAt) {
  return bound(scope, el("p.figures"), (state) => [traceAt(state), shownStep(state, traceAt(state))], (trace, step) => {
    const map = mapsOf(trace)[step];
    return [
      figure("gate β", trace.beta[step].toFixed(2), "How much of the glimpse is let through, from 0 to 1"),
      figure("peak", `${times(peakOf(map))} uniform`),
      isHard(trace)
        ? figure("read", cellName(trace.location[step], sideOf(map)))
        : figure("entropy", entropyOf(map).toFixed(2), `In nats. A uniform map has ${Math.log(map.length).toFixed(2)}`),
    ];
  });
}

// Comparisons show each model's own caption beside the sentence that all follow.
function ownCaption(scope, traceAt) {
  return bound(scope, el("p.own"), (state) => [traceOf(state.scene.own, traceAt(state).model.name)], (trace) =>
    trace.decoding.sentence === null && [el("span.note", "Own caption: "), trace.text, trace.truncated && " …"]);
}

function sentenceNote(app, scope) {
  return bound(scope, el("span.note"), (state) => [state.followed], (followed) => followed
    ? ["All follow your sentence. ", button("Use the model’s", () => app.set({ followed: null, sampled: null }))]
    : "Every model follows this one sentence.");
}
