// The viewer's entry point. `npm run bundle` builds bundle/ from here.

import { browserBackend } from "./backends/browser/site.js";
import { gradioBackend } from "./backends/gradio.js";
import { NO_BACKEND } from "./backends/none.js";
import { openingTraceFiles } from "./backends/tracefile.js";
import { createApp } from "./core/app.js";
import { unpacked } from "./core/bytes.js";
import { lookScreen, lookState } from "./core/screen.js";
import { VIEWS } from "./views/index.js";
import { el, fill } from "./widgets/dom.js";
import { browserHost } from "./widgets/host.js";
import { keepMyLesson } from "./widgets/mylesson.js";
import { keepPreferences } from "./widgets/preferences.js";
import { resumeSession } from "./widgets/session.js";
import { buildShell } from "./widgets/shell.js";
import { acceptDropAndPaste } from "./widgets/sources.js";

import "./styles/frame.css";
import "./styles/controls.css";
import "./styles/views.css";
import "./views/views.css";
import "./styles/modes.css";

/** @param {HTMLElement} root */
function fitNotebookFrame(root) {
  const frame = /** @type {HTMLIFrameElement | null} */ (window.frameElement);
  if (!frame?.srcdoc) return;
  root.classList.add("sat-framed");
  new ResizeObserver(() => (frame.style.height = `${root.offsetHeight + 4}px`)).observe(root);
}

/** @type {(data: PageData) => Backend} */
function backendFor({ server, live, scenes }) {
  if (server) return gradioBackend(server);
  return live ? browserBackend(live, scenes) : NO_BACKEND;
}

/** @type {(app: App, root: HTMLElement) => void} */
const showFailure = (app, root) => void fill(root, el("p.row.error", { role: "alert" }, app.state.error));

/** @type {(data: PageData, component: boolean) => Promise<App>} */
async function start(data, component) {
  const backend = openingTraceFiles(backendFor(data), data.traceRules);
  const app = createApp({ data: unpacked(data), backend, views: VIEWS, host: browserHost(), component });
  // Something is on screen at once, even if a link has to wait for the model.
  await app.showScreen(data.screen ?? {});
  return app;
}

/** @type {(root: HTMLElement, data: PageData) => Promise<void>} */
async function mountPage(root, data) {
  fitNotebookFrame(root);
  const app = await start(data, false);
  app.scope(() => {
    keepPreferences(app);
    keepMyLesson(app);
    if (!app.state.scene) return showFailure(app, root);
    if (location.protocol !== "about:") resumeSession(app, root); // A notebook's frame has no address.
    buildShell(app, root);
    if (app.backend.can("upload")) acceptDropAndPaste(app, root);
  });
}

/**
 * A viewer in someone else's page, which leaves that page's address, storage and keys alone.
 * @type {(root: HTMLElement, data: PageData | null) => Promise<{show: (data: PageData | null) => Promise<void>, destroy: () => void}>}
 */
async function mountComponent(root, data) {
  root.classList.add("sat-component");
  root.tabIndex = -1; // A click anywhere in it then gives it the keys.
  /** @type {{app: App, end: () => void} | null} */
  let shown = null;
  let requests = 0;
  function destroy() {
    requests++;
    shown?.end();
    fill(root);
  }
  /** @param {PageData | null} next */
  async function show(next) {
    const request = ++requests;
    const app = next && (await start(next, true));
    if (request !== requests) return;
    destroy();
    if (!app) return void fill(root, el("p.note.empty", "No maps yet."));
    if (!app.state.scene) return showFailure(app, root);
    // New data keeps the visitor's display settings.
    if (shown)
      app.set({
        ...lookState({ ...lookScreen(shown.app.state), ...next.screen }, app.state),
        unfolded: shown.app.state.unfolded,
      });
    shown = { app, end: app.scope(() => buildShell(app, root)) };
  }
  await show(data);
  return { show, destroy };
}

/** @type {(root: HTMLElement, data: PageData, options?: {component?: boolean}) => Promise<unknown>} */
function mountSatViewer(root, data, { component = false } = {}) {
  root.classList.add("sat");
  return component ? mountComponent(root, data) : mountPage(root, data);
}

Object.assign(window, { mountSatViewer });
