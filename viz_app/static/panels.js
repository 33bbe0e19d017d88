// The photo with a map over it.

const LARGE = 960; // a canvas's long side, in its own pixels
const MEDIUM = 560;
const SMALL = 340;
const THUMBNAIL = 160;

const lookOf = (state) => [state.scene, state.smooth, state.colours, state.opacity];

// Redraws the photo and calls `draw(context, ...values)` when the selected values, or the look, change.
function photoPanel(app, scope, { name, size, label }, select = () => [], draw = () => {}) {
  const canvas = el("canvas.photo", { role: "img", "data-view": name, "aria-label": label });
  scope.watch((state) => [...lookOf(state), ...select(state)], (scene, ...values) =>
    draw(paintPhoto(canvas, scene, size), ...values.slice(3)));
  return canvas;
}

function paintStep(context, trace, step, top, look, path = false) {
  const map = mapsOf(trace)[step];
  paintAttention(context, map, top, look);
  if (!trace.location) return;
  if (path) markPath(context, trace.location.slice(0, step + 1), sideOf(map));
  markCell(context, trace.location[step], sideOf(map));
}

function describeStep(trace, step) {
  const map = mapsOf(trace)[step];
  return `Attention of ${trace.model.name} for “${trace.words[step]}”: strongest at ${cellName(map.indexOf(peakOf(map)), sideOf(map))}`;
}

// The map of the word being shown. Pointing at it picks a cell, which lights up the words that looked there.
function attentionPanel(app, scope, { name, size, traceAt, top, path = false }) {
  const select = (state) => [traceAt(state), shownStep(state, traceAt(state)), top(state), state.cell];
  const canvas = photoPanel(app, scope, { name, size }, select, (context, trace, step, scaleTop, cell) => {
    paintStep(context, trace, step, scaleTop, app.state, path);
    if (cell !== null) markCell(context, cell, trace.alpha[0].length, REGION);
    context.canvas.setAttribute("aria-label", describeStep(trace, step));
  });
  return pointable(app, canvas);
}

const gridSide = (state) => state.scene.own[0].alpha[0].length;

function cellAt(canvas, { clientX, clientY }, side) {
  const box = canvas.getBoundingClientRect();
  const index = (share) => clamp(Math.floor(share * side), 0, side - 1);
  return index((clientY - box.top) / box.height) * side + index((clientX - box.left) / box.width);
}

function pointable(app, canvas) {
  const point = (event) => app.set({ cell: cellAt(canvas, event, gridSide(app.state)) });
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("pointerdown", point);
  // A finger cannot hover, so its cell stays after it lifts.
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || app.set({ cell: null }));
  return canvas;
}

function credit(app, scope) {
  return bound(scope, el("span.note.clip"), (state) => [state.example, state.scene], (id, scene) =>
    app.data.examples?.find((example) => example.id === id)?.credit || scene.name + (scene.photo ? "" : " (this trace holds no photo)"));
}

// The layout of the views with one large photo: it stands on the left, over its legend and credit.
function stage(app, scope, canvas, key, ...side) {
  return el("div.stage", el("div.picture", canvas, el("div.under", key, credit(app, scope))), el("div.side", side));
}

const card = (title, ...contents) => el("section.card", el("h2", title), contents);
