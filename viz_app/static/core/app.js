// What the viewer can do: show a screen, a file or a sentence, and move between views.

import { Refusal } from "./errors.js";
import { createJobs } from "./jobs.js";
import { keepingPlace } from "./place.js";
import { asScreen, initialSettings, lookState, screenOf, stateFor } from "./screen.js";
import { wholeNumber } from "./settings.js";
import { INITIAL_STATE, PER_PHOTO } from "./state.js";
import { createStore } from "./store.js";
import { ownTrace } from "./traces.js";
import { sameWord } from "./words.js";

/** @import { Ask, Asking, Backend, Host, View } from "./contracts.js" */
/** @import { State } from "./state.js" */
/** @import { PageData, Scene, Screen, Source, Trace } from "./types.js" */

export const MAX_BEAM = 20;

/**
 * Whatever refuses a file, the message says which file.
 * @type {(file: File, error: Error) => Error}
 */
const naming = ({ name }, error) =>
  error instanceof Refusal && !error.message.includes(name) ? new Refusal(`${name}: ${error.message}`) : error;

/** @param {{data: PageData, backend: Backend, views: View[], host: Host, component?: boolean}} parts */
export function createApp({ data, backend, views, host, component = false }) {
  /** @type {(name: string | undefined) => View} */
  const viewNamed = (name) => views.find((view) => view.name === name) ?? views[0];

  const perPhoto = Object.assign({}, PER_PHOTO, ...views.map(({ state }) => state?.perPhoto));
  const initial = Object.assign({}, INITIAL_STATE, perPhoto, ...views.map(({ state }) => state?.kept));
  const store = createStore(
    { ...initial, initial, model: data.defaultModel, lastSoft: data.defaultModel },
    (before, patch) => keepingPlace(before, patch, viewNamed),
  );
  const jobs = createJobs(store, backend);
  const exampleScenes = new Map(Object.entries(data.scenes ?? {}));

  /**
   * Whether the back end can answer a question about the photo on screen.
   * @type {(question: string, state?: State) => boolean}
   */
  const canAsk = (question, state = store.state) => Boolean(state.source) && backend.can(question);

  /** @type {(view: View, state: State) => boolean} */
  const canShow = (view, state) =>
    ((view.needs ?? []).every((question) => canAsk(question, state)) || Boolean(view.opensSaved?.(state))) &&
    (view.available?.(state, data) ?? true);

  /** @type {(state: State) => boolean} */
  const lacksModels = ({ source, scene }) => source !== null && scene.own.length < backend.models.length;

  /**
   * The scene with the most models so far. It tells which views a photo will have once they have all run.
   * @type {Scene | undefined}
   */
  let fullest;

  /** @type {(view: View, state: State) => boolean} */
  const offers = (view, state) =>
    canShow(view, state) || (lacksModels(state) && canShow(view, { ...state, scene: fullest ?? state.scene }));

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
      const opening = { playing: !host.prefersStill(), openings: store.state.openings + 1, linkPending: false };
      const loaded = { ...store.state, ...perPhoto, ...opening, ...found };
      const wanted = viewNamed(screen.view ?? loaded.view);
      const next = stateFor(screen, canShow(wanted, loaded) ? wanted : views[0], { ...loaded, ...patch(loaded) });
      keepScene(next);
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

  /**
   * A reload then finds an upload with all the models that have run on it.
   * @param {State} state
   */
  function keepScene({ scene, source, photo }) {
    const { image: _, ...plain } = scene;
    if (source && scene.own.length >= (fullest?.own.length ?? 0)) fullest = plain;
    const kept = photo && host.kept(photo).scene;
    if (kept && kept.own.length < scene.own.length && kept.own[0].decoding.beam === scene.own[0].decoding.beam)
      host.keep({ source, scene: plain }, photo);
  }

  function runAddedModels() {
    if (!lacksModels(store.state) || store.state.status.models) return;
    const { source, scene: before } = store.state;
    /** @param {Scene} found */
    function add(found) {
      // The traces on screen stay the same objects, so nothing that shows one starts again.
      const own = found.own.map((trace) => before.own.find(({ model }) => model.name === trace.model.name) ?? trace);
      const scene = { ...lineUp(found), own, image: before.image };
      keepScene({ ...store.state, scene });
      store.set({ scene });
      const { awaited } = store.state;
      if (awaited) open(canShow(viewNamed(awaited), store.state) ? awaited : store.state.view);
    }
    jobs.run(
      "models",
      "Running the other models",
      (ask) => liveScene(ask, source, before.own[0].decoding.beam),
      add,
      true,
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
        lastNone: "",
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
    /** @type {(ask: Ask, options: Asking) => Promise<Partial<State> & {scene: Scene}>} */
    async function read(ask, options) {
      const source = isTrace ? null : await backend.upload(file, options);
      const scene = await (isTrace
        ? ask("open_trace", { text: await file.text(), name: file.name })
        : liveScene(ask, source, store.state.beam));
      Object.assign(screen, scene.own[0].screen); // A trace opens as it was saved.
      return { source, scene, photo: host.keep({ source, scene }) };
    }
    return load(
      `${isTrace ? "Opening" : "Captioning"} ${file.name}`,
      screen,
      (ask, options) => read(ask, options).catch((error) => Promise.reject(naming(file, error))),
      (state) => ({ lesson: null, ...(state.scene.own[0].screen && lookState(screen, state)) }),
    );
  }

  const screen = () => screenOf(store.state, viewNamed(store.state.view));

  /** @param {number} beam */
  function setBeam(beam) {
    const next = asScreen({ ...screen(), view: null, beam, word: null });
    const { step, overview, playing } = store.state;
    const before = ownTrace(store.state);
    return load(
      `Searching with beam ${beam}`,
      next,
      (ask) => findPhoto(next, ask),
      (state) => ({ step: sameWord(before, step, ownTrace(state)), overview, playing }),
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

  /** @param {string} name */
  function open(name) {
    const leaving = { lesson: null, preview: null, cell: null, awaited: null, linkPending: false };
    store.set({ view: name, ...leaving, ...viewNamed(name).entering?.(store.state) });
  }

  /**
   * Opens a view's tab, which leaves the lesson. A view that compares models waits for them.
   * @param {string} name
   */
  function goTo(name) {
    if (store.state.lesson !== null) jobs.cancel("scene"); // or a late step would pull the visitor back
    if (canShow(viewNamed(name), store.state) || !lacksModels(store.state)) return open(name);
    store.set({ awaited: name });
    runAddedModels();
  }

  const actions = { showScreen, showExample, showFile, setBeam, follow, goTo };
  return Object.assign(store, jobs, actions, { data, backend, views, component, viewNamed, canAsk, offers, screen });
}
