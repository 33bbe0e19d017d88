// What the views that compare captions share.

import { traceOf } from "../core/traces.js";
import { isGiven, phrase } from "../core/wording.js";
import { button, control, el } from "./dom.js";
import { caption, transport } from "./player.js";

export const ONE_SENTENCE = "Every model follows this one sentence.";

/**
 * Says that the caption is not a model's own. No mode hides it, or a false sentence would pass for one.
 * @type {(app: App, traceAt: (state: State) => Trace) => HTMLElement}
 */
export function givenNote(app, traceAt) {
  const undo = button("Use the model’s", () => app.set({ followed: null }));
  return el("p.given", (state) => [
    isGiven(state, traceAt(state)) && phrase("given"),
    state.followed && control("sentence", undo),
  ]);
}

/** @type {(app: App, traceAt: (state: State) => Trace, ...more: Content[]) => HTMLElement} */
export const comparisonPlayer = (app, traceAt, ...more) =>
  el("div.row.spread.player", caption(app, traceAt), givenNote(app, traceAt), transport(app, traceAt, more));

/** @type {(state: State, trace: Trace) => string[]} */
export function ownCaptionLines(state, { model }) {
  const { decoding, text } = traceOf(state.scene.own, model.name);
  return decoding?.sentence === null ? [`Own caption: ${text}`] : [];
}

/**
 * Keeps `state[key]` every model's trace on the first panel's caption, where that is not the shared sentence. A
 * model that was trained on other captions may know none of the default model's words.
 * @type {(app: App, key: keyof State, first: (state: State) => string) => void}
 */
export function followFirstPanel(app, key, first) {
  /** @type {(state: State) => object | false} */
  function request(state) {
    const sentence = traceOf(state.scene.own, first(state)).text;
    const isWanted = !state.followed && app.canAsk("follow") && sentence !== "";
    return isWanted && sentence !== state.scene.shared[0].text && { sentence };
  }
  app.keepAnswered(key, "Following the first model’s caption", request, { question: "follow" });
}
