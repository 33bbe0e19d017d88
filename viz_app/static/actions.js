// What the viewer can do that takes time: fetching scenes and running experiments.

function createApp(data) {
  const store = createStore({ ...INITIAL_STATE, model: data.defaultModel, lastSoft: data.defaultModel });
  const backend = data.server && createBackend(data.server);
  const running = new Map();
  const exampleScenes = new Map(Object.entries(data.scenes ?? {}));
  let beam = null; // null until the visitor chooses one

  const report = (channel, text) => store.set({ status: { ...store.state.status, [channel]: text } });

  function cancel(channel) {
    running.get(channel)?.abort();
    if (running.delete(channel)) report(channel, null);
  }

  // A channel holds one job. A newer job ends the older one, whose result is then never shown.
  // Resolves to whether the job's result was applied.
  async function run(channel, label, work, apply) {
    cancel(channel);
    const job = new AbortController();
    running.set(channel, job);
    store.set({ error: null });
    report(channel, label);
    const onPlace = (rank) => job.signal.aborted || report(channel, rank > 0 ? `Waiting: number ${rank + 1} in the queue` : label);
    const options = { signal: job.signal, onPlace };
    try {
      const result = await work((name, question) => backend.ask(name, question, options), options);
      if (!job.signal.aborted) apply(result);
      return !job.signal.aborted;
    } catch (error) {
      if (!job.signal.aborted) store.set({ error: error.message });
      return false;
    } finally {
      if (running.get(channel) === job) cancel(channel);
    }
  }

  async function withImage(scene) {
    if (!scene.photo) return scene;
    const image = Object.assign(new Image(), { src: scene.photo });
    await new Promise((resolve, reject) => {
      image.onload = resolve;
      image.onerror = () => reject(new Error(`The photo in ${scene.name} is damaged.`));
    });
    return { ...scene, image };
  }

  function load(label, fetchScene, patch = {}) {
    const work = async (...tools) => {
      const found = await fetchScene(...tools);
      return { example: null, source: null, ...found, scene: await withImage(found.scene) };
    };
    return run("scene", label, work, (found) => {
      cancel("sentence");
      const playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
      const fresh = { step: 0, preview: null, cell: null, playing, followed: null, sampled: null, painted: [] };
      const next = { ...store.state, ...fresh, ...found, ...patch };
      const view = Object.hasOwn(VIEWS, next.view) && VIEWS[next.view].available(next, data) ? next.view : "explore";
      store.set({ ...next, ...choosingModel(next, next.model), view });
    });
  }

  const liveScene = (ask, source) => ask("scene", beam === null ? { source } : { source, beam });

  async function showExample(id, patch) {
    const source = backend ? { example: id } : null;
    const shown = await load("Opening the example", async (ask) => {
      if (backend && !exampleScenes.has(id)) exampleScenes.set(id, await ask("stored", { example: id }));
      const stored = exampleScenes.get(id);
      const usable = stored && (beam === null || beam === stored.own[0].decoding.beam);
      return { example: id, source, scene: usable ? stored : await liveScene(ask, source) };
    }, patch);
    // Stored traces cover the shipped models. A lecturer's own join them when they have run.
    if (shown && backend && store.state.scene.own.length < data.server.models.length) {
      run("scene", "Running the added models", async (ask) => withImage(await liveScene(ask, source)), (scene) =>
        store.set({ scene, sampled: null, ...choosingModel({ ...store.state, scene }, patch?.model ?? store.state.model) }));
    }
    return shown;
  }

  function showFile(file) {
    const patch = { lesson: null, ...(store.state.view === "scores" && { view: "explore" }) };
    if (/\.jsonl?$/i.test(file.name)) {
      return load(`Opening ${file.name}`, async (ask) => ({ scene: await ask("open_trace", { text: await file.text(), name: file.name }) }), patch);
    }
    return load(`Captioning ${file.name}`, async (ask, options) => {
      const source = await backend.upload(file, options);
      return { source, scene: await liveScene(ask, source) };
    }, patch);
  }

  function setBeam(width) {
    const { source, example } = store.state;
    beam = width;
    return load(`Searching with beam ${width}`, async (ask) => ({ source, example, scene: await liveScene(ask, source) }));
  }

  function follow(sentence, patch = {}) {
    const question = { source: store.state.source, sentence };
    return run("sentence", "Following the sentence", (ask) => ask("follow", question), (followed) =>
      store.set({ followed, sampled: null, step: 0, preview: null, ...patch }));
  }

  function sample({ text, model }) {
    const question = { source: store.state.source, sentence: text, model: model.name, seed: 1 + Math.floor(Math.random() * 99999) };
    return run("sentence", "Sampling", (ask) => ask("follow", question), ([sampled]) => store.set({ sampled }));
  }

  // Keeps state[name] the answer to the question that `select` and `phrase` make of the state, or null while there is none.
  function keepAnswered(scope, name, label, select, phrase) {
    const clear = () => {
      cancel(name);
      store.set({ [name]: null });
    };
    scope.watch(select, (...values) => {
      clear();
      const question = phrase(...values);
      if (question) run(name, label, (ask) => ask(name, { source: store.state.source, ...question }), (answer) => store.set({ [name]: answer }));
    });
    scope.onEnd(clear);
  }

  const showScene = (scene) => load("Opening", () => ({ scene }));
  const useStoredBeam = () => (beam = null);
  const actions = { run, cancel, showScene, showExample, showFile, setBeam, useStoredBeam, follow, sample, keepAnswered };
  return Object.assign(store, { data, live: Boolean(backend) }, actions);
}
