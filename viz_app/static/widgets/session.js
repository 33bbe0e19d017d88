// What a reload keeps although the address does not hold it.

import { stepName, stepNamed } from "../core/lesson.js";
import { asScreen, givenSettings, hashOf, readHash, writeSettings } from "../core/screen.js";
import { keepAddress } from "./address.js";
import { listen } from "./dom.js";
import { recall, remember } from "./storage.js";

const STORAGE_KEY = "sat-session";

/** @param {App} app */
function save(app) {
  const { state } = app;
  const views = app.views.filter((view) => view.name !== state.view && app.canShow(view, state));
  remember("sessionStorage", STORAGE_KEY, {
    hash: location.hash,
    step: stepName(app, state.lessonPlace),
    guessFirst: state.guessFirst,
    uploading: state.uploading,
    otherViews: views.map(({ name, settings = {} }) => [name, writeSettings(settings, state)]),
  });
}

/**
 * Opens the address. After a reload it also restores the lesson's step, the settings of the views that are not on
 * screen, and an upload that was waiting for its caption.
 * @type {(app: App, root: HTMLElement) => Promise<void>}
 */
export async function resumeSession(app, root) {
  const { hash, step, guessFirst = true, uploading, otherViews } = recall("sessionStorage", STORAGE_KEY) ?? {};
  const reloaded = hash === location.hash;
  app.set({ guessFirst, lessonPlace: Math.max(0, stepNamed(app, step)) });
  listen(document, "visibilitychange", () => save(app));
  if (reloaded && uploading) {
    const { view, model, beam } = readHash(hash);
    history.replaceState(null, "", hashOf(asScreen({ photo: uploading, view, model, beam })));
  }
  if ((await keepAddress(app, root)) && reloaded && !uploading)
    for (const [name, screen] of otherViews) app.set(givenSettings(app.viewNamed(name), screen, app.state));
}
