// The frame round the views: tabs, messages, playback, the keyboard and the link.
//
// A view is {label, order, available(state, data), build(app, scope)}, and may have:
//   traceAt(state)  the caption that the keys and playback move through
//   saved(state)    what the Save menu writes
//   inLab, still    it is one of the Lab's tabs; it never plays by itself
//   entering        state to set when its tab is chosen

const WORD_MILLISECONDS = 850;

const viewNames = () => Object.keys(VIEWS).sort((a, b) => VIEWS[a].order - VIEWS[b].order);
const activeTrace = (state) => !isVeiled(state) && VIEWS[state.view].traceAt?.(state);

function goTo(app, view) {
  app.set({ view, lesson: null, preview: null, cell: null, ...VIEWS[view].entering });
}

function tabs(app, scope, label, entries) {
  return el("nav.tabs", { "aria-label": label }, entries.map(({ text, present, current, open }) => {
    const tab = el("button", { type: "button", onclick: open }, text);
    scope.watch((state) => [present(state), current(state)], (shown, chosen) => {
      tab.hidden = !shown;
      tab.setAttribute("aria-current", chosen);
    });
    return tab;
  }));
}

function viewTab(app, name) {
  return {
    text: VIEWS[name].label,
    present: (state) => VIEWS[name].available(state, app.data),
    current: (state) => state.view === name && state.lesson === null,
    open: () => goTo(app, name),
  };
}

function header(app, scope) {
  const firstInLab = viewNames().find((name) => VIEWS[name].inLab);
  const lab = { ...viewTab(app, firstInLab), text: "Lab", current: (state) => Boolean(VIEWS[state.view].inLab) && state.lesson === null };
  const lesson = { text: "Lesson", present: () => lessonSteps(app).length > 0, current: (state) => state.lesson !== null, open: () => openLessonStep(app, 0) };
  const entries = viewNames().flatMap((name) => (name === firstInLab ? [lab] : VIEWS[name].inLab ? [] : [viewTab(app, name)]));
  return el("header.header",
    el("h1", "Show, Attend and Tell"),
    tabs(app, scope, "Views", [...entries, lesson]),
    el("div.row.tools", saveMenu(app, scope), button("◐", () => document.body.classList.toggle("dark"), { "aria-label": "Light or dark", title: "Light or dark" })));
}

function messages(app, scope) {
  const waiting = (state) => Object.values(state.status).find(Boolean);
  return el("div.messages",
    bound(scope, el("p.status", { role: "status" }), (state) => [waiting(state)], (text) => text && `${text}…`),
    bound(scope, el("p.error", { role: "alert" }), (state) => [state.error], (error) =>
      error && [el("span", error), button("Close", () => app.set({ error: null }))]));
}

// A view is built again only when its controls would differ, so that focus stays where it is.
function currentView(app, scope) {
  const element = el("main.view");
  const shape = (state) => JSON.stringify([state.scene.own.map((trace) => trace.model), sharedTraces(state).length, Boolean(state.source)]);
  let viewScope = null;
  scope.watch((state) => [state.view, isVeiled(state), shape(state)], (view, veiled) => {
    viewScope?.end();
    viewScope = app.scope();
    element.dataset.name = view;
    fill(element, veiled ? guessingStage(app, viewScope) : VIEWS[view].build(app, viewScope));
  });
  scope.watch((state) => [Boolean(state.status.scene)], (busy) => element.setAttribute("aria-busy", busy));
  return element;
}

function playback(app, scope) {
  let timer = null;
  scope.watch((state) => [state.playing, state.view, state.scene], (playing, view) => {
    clearInterval(timer);
    if (playing && VIEWS[view].still) app.set({ playing: false });
    else if (playing) {
      timer = setInterval(() => {
        const trace = activeTrace(app.state);
        if (trace) app.set({ step: (pinnedStep(app.state, trace) + 1) % trace.words.length });
      }, WORD_MILLISECONDS);
    }
  });
}

function onKey(app, event) {
  const { state } = app;
  const { key, target } = event;
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  if (target.closest("dialog, select, textarea, input:not([type=range], [type=checkbox])")) return;
  const page = { PageDown: 1, PageUp: -1 }[key];
  const move = page ?? (target.type === "range" ? null : { ArrowRight: 1, ArrowLeft: -1 }[key]);
  const trace = activeTrace(state);
  // Space presses a control that was reached by keyboard. After a click, it plays.
  const spaceIsTaken = app.tabbed && target.matches("button:not(.sat-word), summary, [type=checkbox]");
  if (page && state.lesson !== null) advanceLesson(app, page);
  else if (move && trace) pin(app, clamp(pinnedStep(state, trace) + move, 0, trace.words.length - 1));
  else if (key === " " && trace && !spaceIsTaken) app.set({ playing: !state.playing, preview: null });
  else return;
  event.preventDefault();
}

function listenToKeys(app) {
  document.addEventListener("pointerdown", () => (app.tabbed = false));
  document.addEventListener("keydown", (event) => (event.key === "Tab" ? (app.tabbed = true) : onKey(app, event)));
}

// Resolves to whether the link named something that could be shown.
async function followLink(app) {
  const { example, view, model, step, lesson } = readLink(location.hash);
  if (lesson !== null && lesson < lessonSteps(app).length) return openLessonStep(app, lesson).then(() => app.state.lesson === lesson);
  if (!app.data.examples.some(({ id }) => id === example)) return false;
  return app.showExample(example, { lesson: null, view, ...(model && { model }), ...(step !== null && { step, playing: false }) });
}

function keepLink(app, scope) {
  let timer = null;
  const write = () => history.replaceState(null, "", location.pathname + location.search + linkOf(app.state));
  scope.watch((state) => [state.playing && state.example !== null ? null : linkOf(state)], (link) => {
    clearTimeout(timer);
    if (link !== null) timer = setTimeout(write, 300); // Safari refuses more than a few changes a second.
  });
  addEventListener("hashchange", () => followLink(app));
}

function fitNotebookFrame(root) {
  if (!window.frameElement?.srcdoc) return;
  root.classList.add("sat-framed");
  new ResizeObserver(() => (frameElement.style.height = `${root.offsetHeight + 4}px`)).observe(root);
}

window.mountSatViewer = async (root, data) => {
  const app = createApp(data);
  const scope = app.scope();
  if (document.body.classList.contains("sat-standalone") && matchMedia("(prefers-color-scheme: dark)").matches) document.body.classList.add("dark");
  root.classList.add("sat");
  fitNotebookFrame(root);

  // Something is on screen at once, even if the link's example has to wait for the model.
  await (data.scene ? app.showScene(data.scene) : app.showExample(data.opening));
  if (!app.state.scene) return fill(root, el("p.error", { role: "alert" }, app.state.error));
  const sources = data.examples && sourceBar(app, scope);
  const labTabs = tabs(app, scope, "Experiments", viewNames().filter((name) => VIEWS[name].inLab).map((name) => viewTab(app, name)));
  fill(root, header(app, scope), sources, lessonBar(app, scope), labTabs, currentView(app, scope), messages(app, scope));
  scope.watch((state) => [state.lesson !== null, state.view], (inLesson, view) => {
    if (sources) sources.hidden = inLesson || !VIEWS[view].traceAt;
    labTabs.hidden = inLesson || !VIEWS[view].inLab;
    root.classList.toggle("sat-crowded", inLesson || !labTabs.hidden);
  });
  playback(app, scope);
  listenToKeys(app);
  if (app.live) acceptDropAndPaste(app, root);
  if (data.examples) {
    await followLink(app);
    keepLink(app, scope);
  }
};
