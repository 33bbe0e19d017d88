// What the viewer can do: show a screen, a file or a sentence, and move between views.

import { checksum } from "./checksum.js";
import { Refusal } from "./errors.js";
import { createJobs } from "./jobs.js";
import { keepingPlace, sameWordIn } from "./place.js";
import { asScreen, initialSettings, lookState, screenOf, stateFor } from "./screen.js";
import { wholeNumber } from "./settings.js";
import { DEFAULT_BEAM, INITIAL_STATE, PER_PHOTO } from "./state.js";
import { createStore, track } from "./store.js";
import { ownTrace } from "./traces.js";

/** @import { Screen } from "./screen.js" */

export const MAX_BEAM = 20;
const NO_SUCH_UPLOAD =
  "This tab does not have that photo. It was opened in another tab or on another device, or many uploads ago. Upload it to see it here.";

/** @typedef {Partial<State> & {scene: Scene}} Found a photo and its captions */

/** @param {{data: PageData, backend: Backend, views: View[], host: Host, component?: boolean}} parts */
export function createApp({ data, backend, views, host, component = false }) {
  /** @type {(name: string | undefined) => View} */
  const viewNamed = (name) => views.find((view) => view.name === name) ?? views[0];

  const perPhoto = Object.assign({}, PER_PHOTO, ...views.map(({ state }) => state?.perPhoto));
  const viewDefaults = Object.assign({}, ...views.map(({ state }) => state?.kept));
  const initial = { ...INITIAL_STATE, ...perPhoto, ...viewDefaults };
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
   * The scene with the most models so far. It predicts which views a photo will have once all models have run.
   * @type {Scene | undefined}
   */
  let fullest;

  /** @type {(view: View, state: State) => boolean} */
  const offers = (view, state) =>
    canShow(view, state) || (lacksModels(state) && canShow(view, { ...state, scene: fullest ?? state.scene }));

  /** @type {(screen: Screen, ask: Ask) => Promise<Found>} */
  async function findPhoto(screen, ask) {
    if (data.scene) return { scene: data.scene };
    const beam = (backend.can("scene") && wholeNumber(screen.beam, 1, MAX_BEAM)) || DEFAULT_BEAM;
    /** @type {(scene: Scene | undefined, source: Source | null) => Scene | Promise<Scene>} */
    const atBeam = (scene, source) =>
      scene && (!source || beam === scene.own[0].decoding.beam) ? scene : ask("scene", { source, beam });
    const { photo } = screen;
    if (photo) {
      const upload = host.uploads().get(photo);
      if (!upload) throw new Refusal(NO_SUCH_UPLOAD);
      const { source, scene, followed } = upload;
      const captioned = scene ? atBeam(scene, source) : ask("scene", { source, beam, model: screen.model });
      return { photo, source, beam, followed, scene: await captioned };
    }
    const example = data.examples?.find(({ id }) => id === screen.example)?.id ?? data.opening ?? "";
    const source = backend.can("scene") ? { example } : null;
    if (!exampleScenes.has(example) && backend.can("stored"))
      exampleScenes.set(example, await ask("stored", { example }));
    return { example, source, beam, scene: await atBeam(exampleScenes.get(example), source) };
  }

  /**
   * Puts a photo, its sentence and its view on screen in one change, so that a partly loaded screen is never shown.
   * @param {string} label
   * @param {Screen} screen
   * @param {(ask: Ask, options: Asking) => Promise<Found>} find
   * @param {(state: State) => Partial<State>} patch
   */
  function load(label, screen, find, patch) {
    /** @type {(ask: Ask, options: Asking) => Promise<Partial<State>>} */
    const work = async (ask, options) => {
      const found = await find(ask, options);
      const { source, beam } = found;
      // A scene may lack models: a lecturer's own are not stored, and an upload starts with one.
      if (source && needsMoreModels(screen, lineUp(found.scene))) found.scene = await ask("scene", { source, beam });
      const { sentence } = screen;
      let followed = found.followed?.[0].decoding.sentence === sentence ? (found.followed ?? null) : null;
      if (!followed && sentence && source && backend.can("follow"))
        followed = await ask("follow", { source, sentence });
      return { ...found, followed, scene: await host.withImage(lineUp(found.scene)) };
    };
    return jobs.run("scene", label, work, (found) => {
      jobs.cancel("sentence");
      jobs.cancel("models");
      const opening = { playing: !host.prefersStill(), openings: store.state.openings + 1 };
      const loaded = { ...store.state, ...perPhoto, ...opening, ...found };
      const wanted = viewNamed(screen.view ?? loaded.view);
      store.set(stateFor(screen, canShow(wanted, loaded) ? wanted : views[0], { ...loaded, ...patch(loaded) }));
      runOtherModels();
    });
  }

  /** @type {(scene: Scene) => Scene} */
  const lineUp = (scene) => ({ ...scene, lineup: scene.lineup ?? data.lineup });

  /** @type {(screen: Screen, scene: Scene) => boolean} */
  function needsMoreModels(screen, scene) {
    const lacking = backend.models.filter((name) => !scene.own.some(({ model }) => model.name === name));
    const named = Object.values({ model: store.state.model, ...screen });
    const available =
      viewNamed(screen.view ?? store.state.view).available?.({ ...store.state, ...perPhoto, scene }, data) ?? true;
    return lacking.length > 0 && (!available || lacking.some((name) => named.includes(name)));
  }

  // An upload is stored as it stands on screen, so that a reload needs nothing from the back end.
  store.scope(() =>
    track(({ scene: shown, followed }) => {
      if (!shown) return;
      const { image: _, ...scene } = shown;
      const { source, photo } = store.state;
      if (source && scene.own.length >= (fullest?.own.length ?? 0)) fullest = scene;
      if (photo) host.keep(photo, { source, scene, followed });
    }),
  );

  function runOtherModels() {
    if (!lacksModels(store.state) || store.state.status.models) return;
    const { source, beam, scene: before } = store.state;
    /** @param {Scene} found */
    function add(found) {
      // The traces on screen stay the same objects, so nothing that shows one starts again.
      const own = found.own.map((trace) => before.own.find(({ model }) => model.name === trace.model.name) ?? trace);
      store.set({ scene: { ...lineUp(found), own, image: before.image } });
      const { awaited } = store.state;
      if (awaited) open(canShow(viewNamed(awaited), store.state) ? awaited : store.state.view);
    }
    jobs.run("models", "Running the other models", (ask) => ask("scene", { source, beam }), add, true);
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

  /**
   * Changes the photo, and keeps the view and its settings.
   * @param {Screen} screen
   */
  const showPhoto = (screen) =>
    load(
      "Opening the photo",
      screen,
      (ask) => findPhoto(screen, ask),
      () => ({ lesson: null }),
    );

  /** @param {string} example */
  const showExample = (example) => showPhoto(asScreen({ example, beam: store.state.beam }));

  /** @param {string} photo */
  const showUpload = (photo) =>
    showPhoto(asScreen({ photo, beam: host.uploads().get(photo)?.scene?.own[0].decoding?.beam }));

  /** @param {File} file a photo, or saved traces */
  function showFile(file) {
    const isTrace = /\.jsonl?$/i.test(file.name);
    /** @type {Screen} */
    const screen = viewNamed(store.state.view).photoless ? { view: views[0].name } : {};
    /** @type {(ask: Ask, options: Asking) => Promise<Found>} */
    async function openTrace(ask) {
      const scene = await ask("open_trace", { text: await file.text(), name: file.name });
      Object.assign(screen, scene.own[0].screen); // A trace opens as it was saved.
      return { ...viewDefaults, scene, photo: await checksum(file) };
    }
    /** @type {(ask: Ask, options: Asking) => Promise<Found>} */
    async function caption(ask, options) {
      const source = await backend.upload(file, options);
      const photo = await checksum(file);
      options.signal.throwIfAborted();
      host.keep(photo, { source });
      store.set({ uploading: photo });
      // The model on screen answers first, and `runOtherModels` adds the rest.
      const { beam, model } = store.state;
      return { source, photo, beam, scene: await ask("scene", { source, beam, model }) };
    }
    /** @type {(error: Error) => never} */
    function refuse(error) {
      if (!(error instanceof Refusal)) throw error;
      store.set({ uploading: null });
      throw error.message.includes(file.name) ? error : new Refusal(`${file.name}: ${error.message}`);
    }
    return load(
      `${isTrace ? "Opening" : "Captioning"} ${file.name}`,
      screen,
      (ask, options) => (isTrace ? openTrace : caption)(ask, options).catch(refuse),
      (state) => ({ lesson: null, ...(state.scene.own[0].screen && lookState(screen, state)) }),
    );
  }

  const screen = () => screenOf(store.state, viewNamed(store.state.view));

  /** @param {number} beam */
  function setBeam(beam) {
    const next = asScreen({ ...screen(), view: null, beam, word: null });
    const before = store.state;
    const { overview, playing } = before;
    return load(
      `Searching with beam ${beam}`,
      next,
      (ask) => findPhoto(next, ask),
      (state) => ({ ...sameWordIn(ownTrace(state), ownTrace(before), before), overview, playing }),
    );
  }

  /**
   * Has every model follow a sentence.
   * @param {string} sentence
   * @param {(followed: Trace[]) => Partial<State>} [patch] state that changes along with it
   */
  function follow(sentence, patch = () => ({})) {
    const { source } = store.state;
    return jobs.run(
      "sentence",
      "Following the sentence",
      (ask) => ask("follow", { source, sentence }),
      (followed) => store.set({ followed, step: 0, preview: null, ...patch(followed) }),
    );
  }

  /** @param {string} name */
  function open(name) {
    const leaving = { lesson: null, preview: null, cell: null, awaited: null };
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
    runOtherModels();
  }

  const actions = { showScreen, showExample, showUpload, showFile, setBeam, follow, goTo };
  const queries = { viewNamed, canAsk, canShow, offers, lacksModels, screen, uploads: host.uploads };
  return Object.assign(store, { ...jobs, ...actions, ...queries, data, backend, views, component });
}
