// What the views that compare captions share.

import { traceOf } from "../core/traces.js";
import { describeStep, isGiven, phrase } from "../core/wording.js";
import { paintSteeredStep } from "../draw/attention.js";
import { bound, button, control, el } from "./dom.js";
import { photoPanel } from "./panels.js";
import { caption, transport } from "./player.js";

/** @import { App, Content, Scope } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

export const ONE_SENTENCE = "Every model follows this one sentence.";

/**
 * Says that the caption is not a model's own. No mode hides it, or a false sentence would pass for one.
 * @type {(app: App, scope: Scope, traceAt: (state: State) => Trace) => HTMLElement}
 */
export const givenNote = (app, scope, traceAt) =>
  bound(
    scope,
    el("p.given"),
    (state) => [isGiven(state, traceAt(state)), state.followed],
    (given, followed) => [
      given && phrase("given"),
      followed &&
        control(
          "sentence",
          button("Use the model’s", () => app.set({ followed: null })),
        ),
    ],
  );

/** @type {(app: App, scope: Scope, traceAt: (state: State) => Trace, ...more: Content[]) => HTMLElement} */
export const comparisonPlayer = (app, scope, traceAt, ...more) =>
  el(
    "div.row.spread.player",
    caption(app, scope, traceAt),
    givenNote(app, scope, traceAt),
    transport(app, scope, traceAt, more),
  );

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
export function followFirstPanel(app, scope, key, first) {
  /** @type {(state: State) => object | false} */
  function request(state) {
    const sentence = traceOf(state.scene.own, first(state)).text;
    const isWanted = !state.followed && app.canAsk("follow") && sentence !== "";
    return isWanted && sentence !== state.scene.shared[0].text && { sentence };
  }
  app.keepAnswered(scope, key, "Following the first model’s caption", request, { question: "follow" });
}

/**
 * The map of any word of any trace.
 * @type {(app: App, scope: Scope, name: string, size: number, select: (state: State) => [trace: Trace, step: number, top: number]) => HTMLCanvasElement}
 */
export const stepPanel = (app, scope, name, size, select) =>
  photoPanel(app, scope, { name, size }, select, (context, trace, step, top) => {
    paintSteeredStep(context, trace, step, top, app.state);
    context.canvas.setAttribute("aria-label", describeStep(trace, step));
  });
