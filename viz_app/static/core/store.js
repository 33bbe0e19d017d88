// The state, and who watches it.

/** @import { Scope } from "./contracts.js" */
/** @import { State } from "./state.js" */

/**
 * @param {State} initial
 * @param {(before: State, patch: Partial<State>) => State} next the state that a change leads to
 */
export function createStore(initial, next) {
  /** @type {Set<() => void>} */
  const watchers = new Set();
  /** How many scopes are ending. Their clean-up changes the state, and must not wake watchers that are about to end. */
  let endingScopes = 0;
  function notify() {
    if (endingScopes === 0) for (const watcher of [...watchers]) if (watchers.has(watcher)) watcher();
  }
  const store = {
    state: initial,
    /** @param {Partial<State>} patch */
    set(patch) {
      store.state = next(store.state, patch);
      notify();
    },
    /** @returns {Scope} */
    scope() {
      /** @type {(() => unknown)[]} */
      const endings = [];
      return {
        watch(select, effect) {
          /** @type {unknown[] | null} */
          let last = null;
          const watcher = () => {
            const values = select(store.state);
            if (last && values.every((value, index) => value === last?.[index])) return;
            last = values;
            effect(...values);
          };
          watchers.add(watcher);
          endings.push(() => watchers.delete(watcher));
          watcher();
        },
        onEnd: (ending) => void endings.push(ending),
        end() {
          const before = store.state;
          endingScopes++;
          for (const ending of endings.splice(0)) ending();
          endingScopes--;
          if (store.state !== before) notify();
        },
      };
    },
  };
  return store;
}
