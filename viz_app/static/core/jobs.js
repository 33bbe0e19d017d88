// Work that takes time. A channel holds one job: a newer job ends the older one, whose result is then never shown.

import { Refusal } from "./errors.js";

/** @import { Ask, Asking, Backend, Scope } from "./contracts.js" */
/** @import { State } from "./state.js" */

/**
 * @param {ReturnType<typeof import("./store.js").createStore>} store
 * @param {Backend} backend
 */
export function createJobs(store, backend) {
  /** @type {Map<string, AbortController>} */
  const running = new Map();
  /** @type {string | null} */
  let failedChannel = null;

  /** @type {(channel: string, text: string | null) => void} */
  const report = (channel, text) => store.set({ status: { ...store.state.status, [channel]: text } });

  /**
   * Shows a message, or with null takes it away.
   * @type {(error: string | null) => void}
   */
  function fail(error) {
    failedChannel = null;
    store.set({ error, retry: null });
  }

  /** @param {string} channel */
  function cancel(channel) {
    running.get(channel)?.abort();
    if (running.delete(channel)) report(channel, null);
    if (failedChannel === channel) fail(null);
  }

  /**
   * Resolves to whether the result was applied.
   * @template T
   * @param {string} channel
   * @param {string} label
   * @param {(ask: Ask, options: Asking) => T | Promise<T>} work
   * @param {(result: T) => unknown} apply
   * @returns {Promise<boolean>}
   */
  async function run(channel, label, work, apply) {
    cancel(channel);
    const job = new AbortController();
    const { signal } = job;
    running.set(channel, job);
    if (store.state.error && !store.state.retry) fail(null);
    /** @type {Asking} */
    const options = {
      signal,
      onStatus: (text) => void (signal.aborted || report(channel, text)),
      onPlace: (rank) => options.onStatus(rank ? `Waiting: number ${rank + 1} in the queue` : label),
    };
    options.onStatus(label);
    try {
      const result = await work((question, values) => backend.ask(question, values, options), options);
      if (signal.aborted) return false;
      apply(result);
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      failedChannel = channel;
      const retry = error instanceof Refusal ? null : () => run(channel, label, work, apply);
      store.set({ error: /** @type {Error} */ (error).message, retry });
      return false;
    } finally {
      if (running.get(channel) === job) {
        running.delete(channel);
        report(channel, null);
      }
    }
  }

  /**
   * Keeps `state[key]` the answer to the question that `phrase` makes of the selected values, or null while there
   * is none. The photo's source is added to the question, whose name is `key` unless `question` gives another.
   * @template {unknown[]} T
   * @param {Scope} scope
   * @param {keyof State} key
   * @param {string} label
   * @param {(state: State) => [...T]} select
   * @param {NoInfer<(...values: T) => object | false | null>} phrase
   * @param {{question?: string, take?: (answer: any) => unknown}} [how]
   */
  function keepAnswered(scope, key, label, select, phrase, { question = key, take = (answer) => answer } = {}) {
    const clear = () => {
      cancel(key);
      store.set({ [key]: null });
    };
    scope.watch(
      (state) => [state.scene, ...select(state)],
      () => {
        clear();
        const values = phrase(...select(store.state));
        const { source } = store.state;
        if (values)
          run(
            key,
            label,
            (ask) => ask(question, { source, ...values }),
            (answer) => store.set({ [key]: take(answer) }),
          );
      },
    );
    scope.onEnd(clear);
  }

  return { run, cancel, fail, keepAnswered };
}
