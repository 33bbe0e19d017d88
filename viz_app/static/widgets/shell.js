// The frame round the views: the header and the tabs.

import { isGuessing, lessonSteps, openLessonStep } from "../core/lesson.js";
import { traceGrid } from "../core/maps.js";
import { watch } from "../core/store.js";
import { sharedTraces } from "../core/traces.js";
import { modelsKey } from "./controls.js";
import { button, el, fill, listen, rebuilt, synced } from "./dom.js";
import { listenToKeys, playback } from "./keys.js";
import { guessingStage, lessonBar, waitingStage } from "./lesson.js";
import { messages } from "./messages.js";
import { keepModes, measureRoom, setPresenting } from "./modes.js";
import { darkButton } from "./preferences.js";
import { saveMenu } from "./saving.js";
import { sourceBar } from "./sources.js";
import { glossary, termBubble } from "./terms.js";

const PAPER = "https://arxiv.org/abs/1502.03044";

/** @typedef {{text: string, present: (state: State) => boolean, current: (state: State) => boolean, open: () => unknown}} Tab */

/** @type {(tab: Tab) => HTMLElement} */
function tabButton({ text, present, current, open }) {
  const tab = el("button", { onclick: open }, text);
  return synced(tab, (state) => ({ hidden: !present(state), "aria-current": current(state) }));
}

/** @type {(app: App, view: View) => Tab} */
const viewTab = (app, view) => ({
  text: view.label,
  present: (state) => app.offers(view, state),
  current: (state) => (state.awaited ?? state.view) === view.name && state.lesson === null,
  open: () => app.goTo(view.name),
});

/**
 * The Lab's tabs, in their groups. A small screen shows the list in their place.
 * @type {(app: App) => HTMLElement}
 */
function labTabs(app) {
  const experiments = app.views.filter((view) => view.inLab);
  const groups = [...new Set(experiments.map(({ group }) => group))];
  /** @type {(group: string | undefined) => View[]} */
  const members = (group) => experiments.filter((view) => view.group === group);
  const list = el("select", { "aria-label": "Experiment", onchange: () => app.goTo(list.value) });
  /** @type {(view: View) => HTMLElement} */
  const option = (view) => el("option", { value: view.name }, view.label);
  watch(
    (state) => [state.view, ...experiments.map((view) => app.offers(view, state))],
    (name) => {
      const options = groups.map((label) => {
        const offered = members(label).filter((view) => app.offers(view, app.state));
        return offered.length > 0 && el("optgroup", { label }, offered.map(option));
      });
      fill(list, options).value = name;
    },
  );
  /** @type {(view: View) => HTMLElement} */
  const tab = (view) => tabButton(viewTab(app, view));
  const tabs = groups.map((group) => el("div.tabs", el("span.note", group), members(group).map(tab)));
  return el("nav.row.experiments", { "aria-label": "Experiments" }, tabs, list);
}

/** @type {(app: App) => HTMLElement} */
function header(app) {
  const experiments = app.views.filter((view) => view.inLab);
  const firstOffered = () => experiments.find((view) => app.offers(view, app.state));
  /** @type {Tab} */
  const lab = {
    text: "Lab",
    present: () => Boolean(firstOffered()),
    current: (state) => Boolean(app.viewNamed(state.awaited ?? state.view).inLab) && state.lesson === null,
    open: () => app.goTo(firstOffered()?.name ?? app.state.view),
  };
  /** @type {Tab} */
  const lesson = {
    text: "Lesson",
    present: () => lessonSteps(app).length > 0,
    current: (state) => state.lesson !== null,
    open: () => app.state.lesson === null && openLessonStep(app, app.state.lessonPlace),
  };
  const entries = app.views.flatMap((view) =>
    view === experiments[0] ? [lab] : view.inLab ? [] : [viewTab(app, view)],
  );
  const tabs = el("nav.tabs", { "aria-label": "Views" }, [...entries, lesson].map(tabButton));
  if (app.component) return el("div.header", tabs, el("div.row.tools", saveMenu(app)));
  /** @param {State} state */
  const label = (state) => (state.presenting ? "Stop presenting" : "Present");
  const present = button(label, () => setPresenting(app, !app.state.presenting), { "data-present": true });
  return el(
    "header.header",
    el("h1", "Show, Attend and Tell"),
    el(
      "p.tagline",
      "See where a neural network looks as it captions a photo. ",
      el("a", { href: PAPER, target: "_blank", rel: "noopener" }, "The paper"),
    ),
    tabs,
    el("div.row.tools", present, saveMenu(app), darkButton()),
  );
}

/**
 * A view is built again only when its controls would differ, so that focus stays where it is.
 * @type {(app: App) => HTMLElement}
 */
function currentView(app) {
  // Gradio's page has a main landmark already.
  const element = el(app.component || document.querySelector("main") ? "div.view" : "main.view");
  /** @type {(state: State) => boolean} */
  const isWaiting = (state) => state.lesson !== null && !state.lessonLoaded;
  /** @type {(state: State) => unknown[]} */
  const controlsOf = (state) => [
    state.view,
    isWaiting(state),
    app.viewNamed(state.view).listsModels && `${modelsKey(state.scene)} ${sharedTraces(state).length}`,
    String(Object.values(traceGrid(state.scene.own[0]))),
    Boolean(state.source),
  ];
  watch(controlsOf, () => {
    const view = app.viewNamed(app.state.view);
    element.dataset.name = view.name;
    // While the class guesses, the view is built but kept off the page, so that its experiment is ready on Reveal.
    const contents = isWaiting(app.state) ? waitingStage(app) : view.build(app);
    rebuilt(
      element,
      (state) => [isGuessing(state) && !isWaiting(state)],
      (guessing) => (guessing ? guessingStage(app) : contents),
    );
  });
  return synced(element, ({ status, awaited }) => ({
    "aria-busy": Boolean(status.scene || (awaited && status.models)),
  }));
}

/** @type {(app: App, root: HTMLElement) => void} */
export function buildShell(app, root) {
  const view = currentView(app);
  const sources = app.data.examples && sourceBar(app);
  const experiments = labTabs(app);
  const above = el("div.above", header(app), experiments, sources, lessonBar(app));
  fill(root, above, view, glossary(app), messages(app, root), termBubble(app, root), keepModes(app, root));
  synced(experiments, (state) => ({ hidden: state.lesson !== null || !app.viewNamed(state.view).inLab }));
  listen(view, "click", app.retryMissing);
  listen(window, "online", app.retryMissing);
  measureRoom(root, above);
  playback(app);
  listenToKeys(app, app.component ? root : document);
}
