// Several models on one sentence: what the comparing views share.

import { traceOf } from "../core/traces.js";
import { el } from "./dom.js";
import { caption, transport } from "./player.js";

/** @import { App, Scope } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

/** @type {(app: App, scope: Scope, traceAt: (state: State) => Trace, options?: Parameters<typeof caption>[3]) => HTMLElement} */
export const comparisonPlayer = (app, scope, traceAt, options) =>
  el("div.player", caption(app, scope, traceAt, options), transport(app, scope, traceAt));

/** @type {(state: State, trace: Trace) => string[]} */
export function ownCaptionLines(state, { model }) {
  const { decoding, text } = traceOf(state.scene.own, model.name);
  return decoding?.sentence === null ? [`Own caption: ${text}`] : [];
}

/**
 * Keeps `state[key]` every model's trace on the first panel's caption, where that is not the shared sentence. A
 * model that was trained on other captions may know none of the default model's words.
 * @type {(app: App, scope: Scope, key: keyof State, first: (state: State) => string) => void}
 */
export const followFirstPanel = (app, scope, key, first) =>
  app.keepAnswered(
    scope,
    key,
    "Following the first model’s caption",
    (state) => [traceOf(state.scene.own, first(state)).text, state.followed],
    (sentence, followed) =>
      !followed &&
      app.canAsk("follow") &&
      sentence !== "" &&
      sentence !== app.state.scene.shared[0].text && { sentence },
    { question: "follow" },
  );
