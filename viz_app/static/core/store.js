// The state, and who watches it. Whatever a watcher sets up, other watchers included, ends before it runs again.

/** @typedef {{store: {state: State}, watchers: Set<() => void>, endings: (() => unknown)[]}} Scope */

/**
 * The scope that is being built, which owns each new watcher.
 * @type {Scope}
 */
let current;
/** How many scopes are ending. Their clean-up changes the state, and must not wake watchers that are about to end. */
let endingScopes = 0;

/** @param {Scope["watchers"]} watchers */
function notify(watchers) {
  if (endingScopes === 0) for (const watcher of [...watchers]) if (watchers.has(watcher)) watcher();
}

/** @param {Scope} scope */
function end({ store, watchers, endings }) {
  const before = store.state;
  endingScopes++;
  for (const ending of endings.splice(0)) ending();
  endingScopes--;
  if (store.state !== before) notify(watchers);
}

/** @type {(scope: Scope, build: () => unknown) => void} */
function rebuild(scope, build) {
  const outer = current;
  end(scope);
  current = scope;
  try {
    build();
  } finally {
    current = outer;
  }
}

/**
 * @param {State} initial
 * @param {(before: State, patch: Partial<State>) => State} next the state that a change leads to
 */
export function createStore(initial, next) {
  const watchers = new Set();
  const store = {
    state: initial,
    /** @param {Partial<State>} patch */
    set(patch) {
      store.state = next(store.state, patch);
      notify(watchers);
    },
    /**
     * Lets `build` watch this store, and returns the function that ends all that it set up.
     * @type {(build: () => unknown) => () => void}
     */
    scope(build) {
      const scope = { store, watchers, endings: [] };
      rebuild(scope, build);
      return () => end(scope);
    },
  };
  return store;
}

/** @param {() => unknown} ending */
export const onEnd = (ending) => void current.endings.push(ending);

/**
 * Calls `effect` now, and again whenever one of the selected values is another.
 * @type {<T extends unknown[]>(select: (state: State) => [...T], effect: NoInfer<(...values: T) => unknown>) => void}
 */
export function watch(select, effect) {
  const scope = { ...current, endings: [] };
  /** @type {unknown[] | null} */
  let last = null;
  function watcher() {
    const values = select(scope.store.state);
    if (last && values.every((value, index) => value === last?.[index])) return;
    last = values;
    rebuild(scope, () => effect(...values));
  }
  scope.watchers.add(watcher);
  onEnd(() => scope.watchers.delete(watcher) && end(scope));
  watcher();
}

/**
 * Calls `effect` now, and again whenever a key that it read has changed. So a picture cannot miss a setting.
 * @param {(state: State) => unknown} effect
 */
export function track(effect) {
  const { store } = current;
  /** @type {Map<keyof State, unknown>} */
  const read = new Map();
  let changes = 0;
  /** @type {(state: State, key: keyof State) => unknown} */
  const get = (state, key) => read.set(key, state[key]).get(key);
  watch(
    (state) => [[...read].some(([key, value]) => state[key] !== value) ? ++changes : changes],
    () => {
      read.clear();
      effect(new Proxy(store.state, { get }));
    },
  );
}
