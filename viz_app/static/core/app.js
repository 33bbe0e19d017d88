// What the viewer can do: show a screen, a file or a sentence, and move between views.

import { Refusal } from "./errors.js";
import { createJobs } from "./jobs.js";
import { asScreen, initialSettings, lookState, screenOf, stateFor } from "./screen.js";
import { wholeNumber } from "./settings.js";
import { INITIAL_STATE, PER_PHOTO } from "./state.js";
import { createStore } from "./store.js";

/** @import { Ask, Asking, Backend, Host, View } from "./contracts.js" */
/** @import { State } from "./state.js" */
/** @import { PageData, Scene, Screen, Source, Trace } from "./types.js" */

const MAX_BEAM = 20;

/** @param {{data: PageData, backend: Backend, views: View[], host: Host}} parts */
export function createApp({ data, backend, views, host }) {
  const perPhoto = Object.assign({}, PER_PHOTO, ...views.map(({ state }) => state?.perPhoto));
  const initial = Object.assign({}, INITIAL_STATE, perPhoto, ...views.map(({ state }) => state?.kept));
  const store = createStore({ ...initial, initial, model: data.defaultModel, lastSoft: data.defaultModel });
  const jobs = createJobs(store, backend);
  const exampleScenes = new Map(Object.entries(data.scenes ?? {}));

  /** @type {(name: string | undefined) => View} */
  const viewNamed = (name) => views.find((view) => view.name === name) ?? views[0];

  /**
   * Whether the back end can answer a question about the photo on screen.
   * @type {(question: string, state?: State) => boolean}
   */
  const canAsk = (question, state = store.state) => Boolean(state.source) && backend.can(question);

  /** @type {(view: View, state: State) => boolean} */
  const offers = (view, state) =>
    (view.needs ?? []).every((question) => canAsk(question, state)) && (view.available?.(state, data) ?? true);

  /** @type {(ask: Ask, source: Source | null, beam: number | null) => Promise<Scene>} */
  const liveScene = (ask, source, beam) => ask("scene", beam === null ? { source } : { source, beam });

  /** @type {(screen: Screen, ask: Ask) => Promise<Partial<State> & {scene: Scene}>} */
  async function findPhoto(screen, ask) {
    const beam = (backend.can("scene") && wholeNumber(screen.beam, 1, MAX_BEAM)) || null;
    /** @type {(scene: Scene | null | undefined, source: Source | null) => Scene | Promise<Scene>} */
    const atBeam = (scene, source) =>
      scene && (!source || beam === null || beam === scene.own[0].decoding.beam) ? scene : liveScene(ask, source, beam);
    if (data.scene) return { scene: data.scene };
    if (screen.photo) {
      const kept = host.kept(screen.photo);
      if (!kept)
        throw new Refusal(
          "That link is to a photo that was opened in another tab or on another device. Upload the photo to see it here.",
        );
      return { photo: screen.photo, source: kept.source, beam, scene: await atBeam(kept.scene, kept.source) };
    }
    const example = data.examples?.find(({ id }) => id === screen.example)?.id ?? data.opening ?? "";
    const source = backend.can("scene") ? { example } : null;
    if (!exampleScenes.has(example) && backend.can("stored"))
      exampleScenes.set(example, await ask("stored", { example }));
    return { example, source, beam, scene: await atBeam(exampleScenes.get(example), source) };
  }

  /**
   * Puts a photo, its sentence and its view on screen in one change, so that no half of a screen is ever shown.
   * @param {string} label
   * @param {Screen} screen
   * @param {(ask: Ask, options: Asking) => Promise<Partial<State> & {scene: Scene}>} find
   * @param {(state: State) => Partial<State>} patch
   */
  function load(label, screen, find, patch) {
    /** @type {(ask: Ask, options: Asking) => Promise<Partial<State>>} */
    const work = async (ask, options) => {
      const found = await find(ask, options);
      const { source } = found;
      // Stored traces cover the shipped models. A screen that needs one of a lecturer's own waits for them to run.
      if (source && needsAddedModels(screen, lineUp(found.scene)))
        found.scene = await liveScene(ask, source, found.beam ?? null);
      const { sentence } = screen;
      const followed = sentence && source && backend.can("follow") ? await ask("follow", { source, sentence }) : null;
      return { ...found, followed, scene: await host.withImage(lineUp(found.scene)) };
    };
    return jobs.run("scene", label, work, (found) => {
      jobs.cancel("sentence");
      jobs.cancel("models");
      const loaded = { ...store.state, ...perPhoto, playing: !host.prefersStill(), ...found };
      const wanted = viewNamed(screen.view ?? loaded.view);
      const next = stateFor(screen, offers(wanted, loaded) ? wanted : views[0], { ...loaded, ...patch(loaded) });
      store.set(next);
      runAddedModels();
    });
  }

  /** @type {(scene: Scene) => Scene} */
  const lineUp = (scene) => ({ ...scene, lineup: scene.lineup ?? data.lineup });

  /** @type {(screen: Screen, scene: Scene) => boolean} */
  function needsAddedModels(screen, scene) {
    const lacking = backend.models.filter((name) => !scene.own.some(({ model }) => model.name === name));
    const named = Object.values({ model: store.state.model, ...screen });
    const available =
      viewNamed(screen.view ?? store.state.view).available?.({ ...store.state, ...perPhoto, scene }, data) ?? true;
    return lacking.length > 0 && (!available || lacking.some((name) => named.includes(name)));
  }

  function runAddedModels() {
    const { source, scene, beam } = store.state;
    if (!source || scene.own.length >= backend.models.length) return;
    jobs.run(
      "models",
      "Running the added models",
      async (ask) => host.withImage(lineUp(await liveScene(ask, source, beam))),
      (scene) => store.set({ scene }),
    );
  }

  /**
   * Shows what a link, a saved viewer or a lesson step describes. Resolves to whether it did.
   * @param {Screen} screen
   * @param {(state: State) => Partial<State>} [patch] state that changes along with it
   */
  function showScreen(screen, patch = (state) => lookState(screen, state)) {
    const whole = { view: views[0].name, model: data.defaultModel, ...screen };
    return load(
      "Opening",
      whole,
      (ask) => findPhoto(screen, ask),
      (state) => ({
        lastSoft: data.defaultModel,
        lastHard: "",
        ...initialSettings(viewNamed(screen.view), state),
        ...patch(state),
      }),
    );
  }

  /** @param {string} example */
  function showExample(example) {
    const screen = asScreen({ example, beam: store.state.beam });
    return load(
      "Opening the example",
      screen,
      (ask) => findPhoto(screen, ask),
      () => ({ lesson: null }),
    );
  }

  /** @param {File} file a photo, or saved traces */
  function showFile(file) {
    const isTrace = /\.jsonl?$/i.test(file.name);
    /** @type {Screen} */
    const screen = viewNamed(store.state.view).photoless ? { view: views[0].name } : {};
    return load(
      `${isTrace ? "Opening" : "Captioning"} ${file.name}`,
      screen,
      async (ask, options) => {
        const source = isTrace ? null : await backend.upload(file, options);
        const scene = await (isTrace
          ? ask("open_trace", { text: await file.text(), name: file.name })
          : liveScene(ask, source, store.state.beam));
        return { source, scene, photo: host.keep({ source, scene }) };
      },
      () => ({ lesson: null }),
    );
  }

  const screen = () => screenOf(store.state, viewNamed(store.state.view));

  /** @param {number} beam */
  function setBeam(beam) {
    const next = asScreen({ ...screen(), view: null, beam, word: null });
    return load(
      `Searching with beam ${beam}`,
      next,
      (ask) => findPhoto(next, ask),
      () => ({}),
    );
  }

  /**
   * Has every model follow a sentence.
   * @param {string} sentence
   * @param {Partial<State> | ((followed: Trace[]) => Partial<State>)} [patch] state that changes along with it
   */
  function follow(sentence, patch = {}) {
    const { source } = store.state;
    return jobs.run(
      "sentence",
      "Following the sentence",
      (ask) => ask("follow", { source, sentence }),
      (followed) =>
        store.set({ followed, step: 0, preview: null, ...(typeof patch === "function" ? patch(followed) : patch) }),
    );
  }

  /**
   * Opens a view's tab, which leaves the lesson.
   * @param {string} name
   */
  function goTo(name) {
    if (store.state.lesson !== null) jobs.cancel("scene"); // or a late step would pull the visitor back
    store.set({ view: name, lesson: null, preview: null, cell: null, ...viewNamed(name).entering?.(store.state) });
  }

  const actions = { showScreen, showExample, showFile, setBeam, follow, goTo };
  return Object.assign(store, jobs, actions, { data, backend, views, viewNamed, canAsk, offers, screen });
}
