// Controls that several views share. `scope` keeps them in step with the state.

import { byLambda, choosingModel, isHard, ownTrace, traceOf } from "../core/traces.js";
import { bound, button, el } from "./dom.js";

/** @import { App, Content, Scope } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Trace } from "../core/types.js" */

/**
 * One of several.
 * @type {<V>(scope: Scope, label: string, options: {label: Content, value: V, title?: string | null, disabled?: boolean}[], selected: (state: State) => V, choose: (value: V) => unknown) => HTMLElement}
 */
export function choice(scope, label, options, selected, choose) {
  const buttons = options.map(({ label, value, title, disabled }) =>
    el("button", { type: "button", title, disabled, onclick: () => choose(value) }, label),
  );
  scope.watch(
    (state) => [selected(state)],
    (value) => {
      for (const [index, element] of buttons.entries()) element.ariaPressed = String(options[index].value === value);
    },
  );
  return el("div.choice", { role: "group", "aria-label": label }, buttons);
}

/** @type {<K extends keyof State>(app: App, scope: Scope, label: string, key: K, labels: [value: State[K], text: string, title?: string][]) => HTMLElement} */
export function setting(app, scope, label, key, labels) {
  const options = labels.map(([value, text, title]) => ({ value, label: text, title }));
  return choice(
    scope,
    label,
    options,
    (state) => state[key],
    (value) => app.set({ [key]: value }),
  );
}

/** @type {(label: Content, ...controls: Content[]) => HTMLElement} */
export const field = (label, ...controls) => el("div.field", el("span.label", label), controls);

/** @type {(model: Trace["model"]) => string} */
export const lambdaLabel = ({ name, lam }) => (name === `soft-${lam}` ? `${lam}` : `${lam} (${name})`);

/**
 * Every position is a checkpoint, so the options come from the scene's models.
 * @type {(app: App, scope: Scope) => HTMLElement}
 */
export function modelControls(app, scope) {
  const [soft, hard] = [byLambda(app.state.scene.own), app.state.scene.own.filter(isHard)];
  /** @type {(name: string) => void} */
  const choose = (name) => app.set(choosingModel(app.state, name));
  /** @type {(label: string, traces: Trace[], name: (model: Trace["model"]) => string) => HTMLElement} */
  const among = (label, traces, name) =>
    choice(
      scope,
      label,
      traces.map(({ model }) => ({ label: name(model), value: model.name, title: model.name })),
      (state) => state.model,
      choose,
    );
  const kinds =
    soft.length > 0 &&
    hard.length > 0 &&
    choice(
      scope,
      "Attention",
      [
        { label: "Soft", value: "soft" },
        { label: "Hard", value: "hard" },
      ],
      (state) => ownTrace(state).model.attention,
      (kind) => choose(traceOf(kind === "soft" ? soft : hard, app.state.lastSoft).model.name),
    );
  const lambdas = soft.length > 1 && among("λ", soft, lambdaLabel);
  const reason = el("span.note", "λ is part of the soft loss only");
  scope.watch(
    (state) => [isHard(ownTrace(state))],
    (off) => {
      reason.hidden = !off;
      for (const element of lambdas ? lambdas.querySelectorAll("button") : []) element.disabled = off;
    },
  );
  return el(
    "div.row",
    kinds,
    hard.length > 1 && among("Hard model", hard, (model) => model.name),
    lambdas && field("λ", lambdas, reason),
  );
}

/** @type {(app: App, scope: Scope, options?: {scale?: boolean}) => HTMLElement} */
export function displayControls(app, scope, { scale = false } = {}) {
  const opacity = el("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.05,
    "aria-label": "Opacity",
    oninput: () => app.set({ opacity: opacity.valueAsNumber }),
  });
  scope.watch(
    (state) => [state.opacity],
    (value) => (opacity.value = String(value)),
  );
  return el(
    "div.row.small",
    setting(app, scope, "Cells", "smooth", [
      [true, "Smooth"],
      [false, "Raw cells"],
    ]),
    setting(app, scope, "Colours", "colours", [
      ["spotlight", "Spotlight"],
      ["heat", "Heat"],
    ]),
    scale &&
      setting(app, scope, "Scale", "scale", [
        ["shared", "Shared scale", "One scale for every word and model"],
        ["word", "Per word", "Each map is stretched to its own peak, so a flat map looks focused"],
      ]),
    field("Opacity", opacity),
  );
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function sentenceNote(app, scope) {
  return bound(
    scope,
    el("span.note"),
    (state) => [state.followed],
    (followed) =>
      followed
        ? ["All follow your sentence. ", button("Use the model’s", () => app.set({ followed: null }))]
        : "Every model follows this one sentence.",
  );
}
