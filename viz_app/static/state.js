// What the viewer knows, and what follows from it. No DOM here.

const VIEWS = {}; // Each file in views/ adds one.

const INITIAL_STATE = {
  view: "explore",
  scene: null, // {name, photo, image, own, shared}
  source: null, // how the server finds the photo; null when there is no live model for it
  example: null,
  model: null,
  lastSoft: null,
  step: 0,
  preview: null, // the word under the pointer
  cell: null, // the cell under the pointer
  playing: false,
  smooth: true,
  colours: "spotlight",
  opacity: 0.8,
  scale: "shared",
  followed: null, // every model on a typed sentence
  sampled: null, // the hard model on the shared sentence, with a seed
  samples: 30,
  painted: [],
  only: true,
  lesson: null,
  guessFirst: true,
  revealed: false,
  status: {}, // channel → what it is waiting for
  error: null,
};

function createStore(initial) {
  const watchers = new Set();
  const store = {
    state: initial,
    set(patch) {
      store.state = { ...store.state, ...patch };
      for (const watcher of [...watchers]) if (watchers.has(watcher)) watcher();
    },
    // A scope owns the watchers of one part of the page, and ends them together.
    scope() {
      const endings = [];
      return {
        watch(select, effect) {
          let last = null;
          const watcher = () => {
            const values = select(store.state);
            if (last && values.every((value, index) => value === last[index])) return;
            last = values;
            effect(...values);
          };
          watchers.add(watcher);
          endings.push(() => watchers.delete(watcher));
          watcher();
        },
        onEnd: (ending) => endings.push(ending),
        end: () => endings.forEach((ending) => ending()),
      };
    },
  };
  return store;
}

const isHard = (trace) => trace.model.attention === "hard";
const isSoft = (trace) => !isHard(trace);
const byLambda = (traces) => traces.filter(isSoft).sort((a, b) => a.model.lam - b.model.lam);
const traceOf = (traces, name) => traces.find((trace) => trace.model.name === name) ?? traces[0];
const ownTrace = (state) => traceOf(state.scene.own, state.model);
const sharedTraces = (state) => state.followed ?? state.scene.shared;
const pinnedStep = (state, trace) => Math.min(state.step, trace.words.length - 1);
const shownStep = (state, trace) => Math.min(state.preview ?? state.step, trace.words.length - 1);
const isVeiled = (state) => state.lesson !== null && state.guessFirst && !state.revealed;

function choosingModel(state, name) {
  const trace = traceOf(state.scene.own, name);
  return { model: trace.model.name, lastSoft: isSoft(trace) ? trace.model.name : state.lastSoft };
}

function describeTrace({ model, decoding, truncated }) {
  const steering = decoding.steering[0];
  return [
    model.name,
    model.attention === "soft" && `soft attention, trained with λ = ${model.lam}`,
    model.attention === "hard" && (decoding.seed === null ? "reads its most attended cell" : `samples with seed ${decoding.seed}`),
    decoding.sentence !== null && "following a given sentence",
    steering && `steered from word ${steering.step + 1}`,
    truncated && `cut short at ${decoding.max_words} words`,
  ].filter(Boolean).join(" · ");
}

// Links count words from 1, as the page does.
function linkOf({ example, view, model, step, lesson }) {
  if (lesson !== null) return `#lesson=${lesson + 1}`;
  return example === null ? "" : `#${new URLSearchParams({ example, view, model, word: step + 1 })}`;
}

function readLink(hash) {
  const values = new URLSearchParams(hash.slice(1));
  const index = (name) => (/^[1-9]\d*$/.test(values.get(name)) ? Number(values.get(name)) - 1 : null);
  return { example: values.get("example"), view: values.get("view"), model: values.get("model"), step: index("word"), lesson: index("lesson") };
}
