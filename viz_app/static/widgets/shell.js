// The frame round the views: the header, the tabs and the messages.

import { isVeiled, lessonSteps, openLessonStep } from "../core/lesson.js";
import { gridSide, sharedTraces } from "../core/traces.js";
import { bound, button, el, fill } from "./dom.js";
import { guessingStage, lessonBar } from "./lesson.js";
import { saveMenu } from "./saving.js";
import { sourceBar } from "./sources.js";

/** @import { App, Scope, View } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */

/** @typedef {{text: string, present: (state: State) => boolean, current: (state: State) => boolean, open: () => unknown}} Tab */

/** @type {(scope: Scope, label: string, entries: Tab[]) => HTMLElement} */
function tabs(scope, label, entries) {
  return el(
    "nav.tabs",
    { "aria-label": label },
    entries.map(({ text, present, current, open }) => {
      const tab = el("button", { type: "button", onclick: open }, text);
      scope.watch(
        (state) => [present(state), current(state)],
        (shown, chosen) => {
          tab.hidden = !shown;
          tab.setAttribute("aria-current", String(chosen));
        },
      );
      return tab;
    }),
  );
}

/** @type {(app: App, view: View) => Tab} */
const viewTab = (app, view) => ({
  text: view.label,
  present: (state) => app.offers(view, state),
  current: (state) => state.view === view.name && state.lesson === null,
  open: () => app.goTo(view.name),
});

/** @type {(app: App, scope: Scope) => HTMLElement} */
function header(app, scope) {
  const experiments = app.views.filter((view) => view.inLab);
  const firstOffered = () => experiments.find((view) => app.offers(view, app.state));
  /** @type {Tab} */
  const lab = {
    text: "Lab",
    present: () => Boolean(firstOffered()),
    current: (state) => Boolean(app.viewNamed(state.view).inLab) && state.lesson === null,
    open: () => app.goTo(firstOffered()?.name ?? app.state.view),
  };
  /** @type {Tab} */
  const lesson = {
    text: "Lesson",
    present: () => lessonSteps(app).length > 0,
    current: (state) => state.lesson !== null,
    open: () => openLessonStep(app, app.state.lessonPlace),
  };
  const entries = app.views.flatMap((view) =>
    view === experiments[0] ? [lab] : view.inLab ? [] : [viewTab(app, view)],
  );
  return el(
    "header.header",
    el("h1", "Show, Attend and Tell"),
    tabs(scope, "Views", [...entries, lesson]),
    el(
      "div.row.tools",
      saveMenu(app, scope),
      button("◐", () => document.body.classList.toggle("dark"), {
        "aria-label": "Light or dark",
        title: "Light or dark",
      }),
    ),
  );
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
function messages(app, scope) {
  return el(
    "div.messages",
    bound(
      scope,
      el("p.status", { role: "status" }),
      (state) => [Object.values(state.status).find(Boolean)],
      (text) => text && `${text}…`,
    ),
    bound(
      scope,
      el("p.error", { role: "alert" }),
      (state) => [state.error, state.retry],
      (error, retry) =>
        error && [
          el("span", error),
          retry && button("Try again", retry, { "data-primary": true }),
          button("Close", () => app.fail(null)),
        ],
    ),
  );
}

/**
 * A view is built again only when its controls would differ, so that focus stays where it is.
 * @type {(app: App, scope: Scope) => HTMLElement}
 */
function currentView(app, scope) {
  const element = el("main.view");
  /** @type {(state: State) => string} */
  const shape = (state) =>
    JSON.stringify([
      state.scene.own.map((trace) => trace.model),
      sharedTraces(state).length,
      Boolean(state.source),
      gridSide(state),
    ]);
  let viewScope = app.scope();
  scope.watch(
    (state) => [state.view, isVeiled(state), state.lesson !== null && !state.lessonLoaded, shape(state)],
    (view, veiled, loading) => {
      viewScope.end();
      viewScope = app.scope();
      element.dataset.name = view;
      fill(element, !loading && (veiled ? guessingStage(app, viewScope) : app.viewNamed(view).build(app, viewScope)));
    },
  );
  scope.watch(
    (state) => [Boolean(state.status.scene)],
    (busy) => (element.ariaBusy = String(busy)),
  );
  return element;
}

/** @type {(app: App, scope: Scope, root: HTMLElement) => void} */
export function buildShell(app, scope, root) {
  const view = currentView(app, scope);
  const sources = app.data.examples && sourceBar(app, scope);
  const labTabs = tabs(
    scope,
    "Experiments",
    app.views.filter(({ inLab }) => inLab).map((each) => viewTab(app, each)),
  );
  fill(root, header(app, scope), sources, lessonBar(app, scope), labTabs, view, messages(app, scope));
  scope.watch(
    (state) => [state.lesson !== null, app.viewNamed(state.view)],
    (inLesson, { photoless, inLab }) => {
      if (sources) sources.hidden = inLesson || Boolean(photoless);
      labTabs.hidden = inLesson || !inLab;
      root.classList.toggle("sat-crowded", inLesson || !labTabs.hidden);
    },
  );
}
