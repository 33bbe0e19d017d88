// Asynchronous jobs. A channel runs one job at a time: a new job cancels the old one, whose result is dropped.

import { Refusal } from "./errors.js";
import { onEnd, watch } from "./store.js";

/**
 * Saves, and the models that run in the background, are not part of the view.
 * @type {(channel: string) => boolean}
 */
const fillsView = (channel) => !/^(save \d+|models)$/.test(channel);

/**
 * Whether all of the view's results have arrived: none is loading, and none has failed.
 * @type {(state: State) => boolean}
 */
export const isComplete = ({ status, missing }) =>
  !missing && !Object.entries(status).some(([channel, text]) => text && fillsView(channel));

/**
 * @param {ReturnType<typeof import("./store.js").createStore>} store
 * @param {Backend} backend
 */
export function createJobs(store, backend) {
  /** @type {Map<string, AbortController>} */
  const running = new Map();
  /**
   * The failure of a `required` job outlasts its message, because its result is still missing.
   * @type {Map<string, {message: string | null, retry: (() => unknown) | null, required: boolean}>}
   */
  const failed = new Map();

  /** @type {(channel: string, text: string | null) => void} */
  const report = (channel, text) => store.set({ status: { ...store.state.status, [channel]: text } });

  const missingResults = () => [...failed].filter(([channel, { required }]) => required && fillsView(channel));

  function showFailures() {
    const failures = [...failed.values()];
    const retries = failures.flatMap(({ retry }) => retry ?? []);
    store.set({
      error: failures.findLast(({ message }) => message)?.message ?? null,
      retry: retries.length ? () => Promise.all(retries.map((retry) => retry())) : null,
      missing: missingResults().length > 0,
    });
  }

  /** @param {string} channel */
  function dismiss(channel) {
    const failure = failed.get(channel);
    if (failure?.required) failure.message = null;
    else failed.delete(channel);
    showFailures();
  }

  /**
   * Replaces the error on screen, or with null closes it.
   * @type {(message: string | null) => void}
   */
  function fail(message) {
    for (const channel of failed.keys()) dismiss(channel);
    if (message) failed.set("", { message, retry: null, required: false });
    showFailures();
  }

  /** Requests again the view's results that failed. */
  function retryMissing() {
    for (const [, { retry }] of missingResults()) retry?.();
  }

  /** @param {string} channel */
  function cancel(channel) {
    running.get(channel)?.abort();
    if (running.delete(channel)) report(channel, null);
    if (failed.delete(channel)) showFailures();
  }

  /**
   * Resolves to whether the result was applied.
   * @template T
   * @param {string} channel
   * @param {string} label
   * @param {(ask: Ask, options: Asking) => T | Promise<T>} work
   * @param {(result: T) => unknown} apply
   * @param {boolean} [required] the screen lacks something without its result
   * @returns {Promise<boolean>}
   */
  async function run(channel, label, work, apply, required = false) {
    cancel(channel);
    const job = new AbortController();
    const { signal } = job;
    running.set(channel, job);
    for (const [other, failure] of failed) if (!failure.required) dismiss(other);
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
      const retry = error instanceof Refusal ? null : () => run(channel, label, work, apply, required);
      failed.set(channel, { message: /** @type {Error} */ (error).message, retry, required });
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
   * Keeps `state[key]` the answer to the request that `valuesAt` makes of the state, or null while there is none. It is
   * sent again when a value changes. The photo's source is added, and the question is `key` unless `question` is given.
   * With `hold`, the last answer about this photo stays until the next one comes, or fails.
   * @param {keyof State} key
   * @param {string} label
   * @param {(state: State) => object | false | null} valuesAt
   * @param {{question?: string, take?: (answer: any) => unknown, hold?: boolean}} [how]
   */
  function keepAnswered(key, label, valuesAt, { question = key, take = (answer) => answer, hold } = {}) {
    const clear = () => {
      cancel(key);
      store.set({ [key]: null });
    };
    watch(
      (state) => [state.openings, ...Object.values(valuesAt(state) || { none: null })],
      () => {
        const [values, { source }] = [valuesAt(store.state), store.state];
        if (!hold || !values) clear();
        if (!values) return;
        /** @type {(ask: Ask, options: Asking) => Promise<unknown>} */
        const work = (ask, { signal }) =>
          ask(question, { source, ...values }).catch((error) => {
            if (!signal.aborted) store.set({ [key]: null });
            throw error;
          });
        run(key, label, work, (answer) => store.set({ [key]: take(answer) }), true);
      },
    );
    onEnd(clear);
  }

  return { run, cancel, fail, retryMissing, keepAnswered };
}
