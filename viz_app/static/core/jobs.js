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
  /**
   * A `standing` job's result is still missing from the screen.
   * @type {Map<string, {message: string, again: (() => unknown) | null, standing: boolean}>}
   */
  const failed = new Map();

  /** @type {(channel: string, text: string | null) => void} */
  const report = (channel, text) => store.set({ status: { ...store.state.status, [channel]: text } });

  function showFailures() {
    const failures = [...failed.values()];
    const retries = failures.flatMap(({ again }) => again ?? []);
    store.set({
      error: failures.at(-1)?.message ?? null,
      retry: retries.length ? () => Promise.all(retries.map((again) => again())) : null,
    });
  }

  /**
   * Shows a message, or with null takes all away.
   * @type {(message: string | null) => void}
   */
  function fail(message) {
    failed.clear();
    if (message) failed.set("", { message, again: null, standing: false });
    showFailures();
  }

  /** @param {string} channel */
  function cancel(channel) {
    running.get(channel)?.abort();
    if (running.delete(channel)) report(channel, null);
    if (failed.delete(channel)) showFailures();
  }

  /**
   * The back end has answered since these failed, so what they say of it is no longer true.
   * @param {typeof failed} earlier
   */
  function recover(earlier) {
    for (const [channel, failure] of earlier) {
      if (failed.get(channel) !== failure) continue;
      if (failure.standing) failure.again?.();
      else cancel(channel);
    }
  }

  /**
   * Resolves to whether the result was applied.
   * @template T
   * @param {string} channel
   * @param {string} label
   * @param {(ask: Ask, options: Asking) => T | Promise<T>} work
   * @param {(result: T) => unknown} apply
   * @param {boolean} [standing] after a failure, it is asked again as soon as the back end answers anything
   * @returns {Promise<boolean>}
   */
  async function run(channel, label, work, apply, standing = false) {
    cancel(channel);
    const job = new AbortController();
    const { signal } = job;
    running.set(channel, job);
    for (const [other, { again }] of failed) if (!again) cancel(other);
    const earlier = new Map(failed);
    /** @type {Asking} */
    const options = {
      signal,
      onStatus: (text) => void (signal.aborted || report(channel, text)),
      onPlace: (rank) => options.onStatus(rank ? `Waiting: number ${rank + 1} in the queue` : label),
    };
    /** @type {Ask} */
    const ask = async (question, values) => {
      const answer = await backend.ask(question, values, options);
      recover(earlier);
      return answer;
    };
    options.onStatus(label);
    try {
      const result = await work(ask, options);
      if (signal.aborted) return false;
      apply(result);
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      const again = error instanceof Refusal ? null : () => run(channel, label, work, apply, standing);
      failed.set(channel, { message: /** @type {Error} */ (error).message, again, standing });
      showFailures();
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
   * With `hold`, the last answer about this photo stays until the next one comes, or fails.
   * @template {unknown[]} T
   * @param {Scope} scope
   * @param {keyof State} key
   * @param {string} label
   * @param {(state: State) => [...T]} select
   * @param {NoInfer<(...values: T) => object | false | null>} phrase
   * @param {{question?: string, take?: (answer: any) => unknown, hold?: boolean}} [how]
   */
  function keepAnswered(scope, key, label, select, phrase, { question = key, take = (answer) => answer, hold } = {}) {
    const clear = () => {
      cancel(key);
      store.set({ [key]: null });
    };
    scope.watch(
      (state) => [state.openings, ...select(state)],
      () => {
        if (!hold) clear();
        const values = phrase(...select(store.state));
        if (!values) return hold && clear();
        const { source } = store.state;
        /** @type {(ask: Ask, options: Asking) => Promise<unknown>} */
        const work = (ask, { signal }) =>
          ask(question, { source, ...values }).catch((error) => {
            if (!signal.aborted) store.set({ [key]: null });
            throw error;
          });
        run(key, label, work, (answer) => store.set({ [key]: take(answer) }), true);
      },
    );
    scope.onEnd(clear);
  }

  return { run, cancel, fail, keepAnswered };
}
