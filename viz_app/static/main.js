// The viewer's entry point. `npm run bundle` builds bundle/ from here.

import { browserBackend } from "./backends/browser/site.js";
import { gradioBackend } from "./backends/gradio.js";
import { NO_BACKEND } from "./backends/none.js";
import { createApp } from "./core/app.js";
import { followLink, modesOf } from "./core/links.js";
import { readHash } from "./core/screen.js";
import { VIEWS } from "./views/index.js";
import { keepAddress } from "./widgets/address.js";
import { el, fill } from "./widgets/dom.js";
import { browserHost } from "./widgets/host.js";
import { listenToKeys, playback } from "./widgets/keys.js";
import { buildShell } from "./widgets/shell.js";
import { acceptDropAndPaste } from "./widgets/sources.js";

/** @import { Backend } from "./core/contracts.js" */
/** @import { PageData } from "./core/types.js" */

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

/**
 * @param {HTMLElement} root
 * @param {PageData} data
 * @param {Backend} [backend]
 */
async function mountSatViewer(root, data, backend = backendFor(data)) {
  const app = createApp({ data, backend, views: VIEWS, host: browserHost() });
  const scope = app.scope();
  if (document.body.classList.contains("sat-standalone") && matchMedia("(prefers-color-scheme: dark)").matches)
    document.body.classList.add("dark");
  root.classList.add("sat");
  fitNotebookFrame(root);

  // Something is on screen at once, even if the link has to wait for the model.
  const link = readHash(location.hash);
  await app.showScreen(data.screen ?? {});
  if (!app.state.scene) return void fill(root, el("p.error", { role: "alert" }, app.state.error));
  app.set(modesOf(link));
  const following = Object.keys(link).length > 0 && followLink(app, link);
  buildShell(app, scope, root);
  playback(app, scope);
  listenToKeys(app);
  if (backend.can("upload")) acceptDropAndPaste(app, root);
  await following;
  if (location.protocol !== "about:") keepAddress(app, scope);
}

Object.assign(window, { mountSatViewer });
