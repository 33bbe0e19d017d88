// Controls that several views share. `scope` keeps them in step with the state.

import { TERMS } from "../core/glossary.js";
import { choosingModel, isHard, ownTrace, traceOf, tracesNamed } from "../core/traces.js";
import { modelTitle } from "../core/wording.js";
import { bound, button, control, el } from "./dom.js";
import { explained } from "./terms.js";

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
      for (const [index, element] of buttons.entries())
        element.setAttribute("aria-pressed", String(options[index].value === value));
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

/**
 * Chooses among one kind of model: those of the λ series by their λ, and any others by name.
 * @type {(app: App, scope: Scope, kind: "soft" | "hard", selected: (state: State) => string) => {lambdas: HTMLElement | false, named: HTMLElement | false}}
 */
export function modelChoices(app, scope, kind, selected) {
  const { own, lineup } = app.state.scene;
  const all = tracesNamed(own, lineup[kind]);
  const series = tracesNamed(all, lineup.lambdas);
  const others = all.filter((trace) => !series.includes(trace));
  /** @type {(label: string, traces: Trace[], text: (model: Trace["model"]) => Content) => HTMLElement} */
  const among = (label, traces, text) =>
    choice(
      scope,
      label,
      traces.map(({ model }) => ({ label: text(model), value: model.name, title: modelTitle(lineup, model.name) })),
      selected,
      (name) => app.set(choosingModel(app.state, name)),
    );
  const label = kind === "hard" ? "Hard model" : series.length ? "Other models" : "Model";
  return {
    lambdas:
      series.length > 0 &&
      field(
        explained(TERMS.lambda, "λ"),
        among("λ", series, (model) => model.lam),
      ),
    named:
      all.length > 1 &&
      others.length > 0 &&
      field(
        label,
        among(label, others, (model) => model.name),
      ),
  };
}

/**
 * Every position is a checkpoint, so the options come from the scene's models.
 * @type {(app: App, scope: Scope) => HTMLElement}
 */
export function modelControls(app, scope) {
  const { own, lineup } = app.state.scene;
  const [soft, hard] = [tracesNamed(own, lineup.soft), tracesNamed(own, lineup.hard)];
  const kinds =
    soft.length > 0 &&
    hard.length > 0 &&
    field(
      explained(TERMS.kinds, "Attention"),
      choice(
        scope,
        "Attention",
        [
          { label: "Soft", value: "soft" },
          { label: "Hard", value: "hard" },
        ],
        (state) => ownTrace(state).model.attention,
        (kind) =>
          app.set(
            choosingModel(
              app.state,
              (kind === "soft" ? traceOf(soft, app.state.lastSoft) : traceOf(hard, app.state.lastHard)).model.name,
            ),
          ),
      ),
    );
  const { lambdas, named } = modelChoices(app, scope, "soft", (state) => state.model);
  const reason = el("span.note", "λ is part of the soft loss only");
  if (lambdas) {
    lambdas.append(reason);
    scope.watch(
      (state) => [isHard(ownTrace(state))],
      (off) => {
        reason.hidden = !off;
        for (const element of lambdas.querySelectorAll(".sat-choice button")) element.toggleAttribute("disabled", off);
      },
    );
  }
  return control(
    "model",
    el("div.row", kinds, lambdas, named, modelChoices(app, scope, "hard", (state) => state.model).named),
  );
}

/**
 * The choice of colours, and a fold with the other settings. `more` joins them there.
 * @type {(app: App, scope: Scope, options?: {scale?: boolean, more?: Content}) => HTMLElement}
 */
export function displayControls(app, scope, { scale = false, more } = {}) {
  const opacity = el("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.05,
    "aria-label": "Opacity",
    oninput: () => app.set({ opacity: opacity.valueAsNumber }),
  });
  scope.watch(
    (state) => [state.opacity, state.colours],
    (value, colours) => Object.assign(opacity, { value, disabled: colours === "photo" }),
  );
  const folded = el(
    "div.row",
    setting(app, scope, "Cells", "smooth", [
      [true, "Smooth"],
      [false, "Raw cells"],
    ]),
    scale &&
      field(
        explained(TERMS.scale, "Scale"),
        setting(app, scope, "Scale", "scale", [
          ["shared", "Shared"],
          ["word", "Per word"],
        ]),
      ),
    field("Opacity", opacity),
    more,
  );
  const fold = el(
    "button.fold",
    { type: "button", onclick: () => app.set({ unfolded: !app.state.unfolded }) },
    more ? "Display and search" : "Display",
  );
  scope.watch(
    (state) => [state.unfolded],
    (unfolded) => {
      fold.setAttribute("aria-expanded", String(unfolded));
      folded.hidden = !unfolded;
    },
  );
  const colours = setting(app, scope, "Colours", "colours", [
    ["heat", "Heat"],
    ["photo", "True colours"],
    ["spotlight", "Spotlight"],
  ]);
  return control("display", el("div.row.small.display", colours, fold, folded));
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function sentenceNote(app, scope) {
  return bound(
    scope,
    el("span.note"),
    (state) => [state.followed],
    (followed) =>
      followed
        ? [
            "All follow your sentence. ",
            control(
              "sentence",
              button("Use the model’s", () => app.set({ followed: null })),
            ),
          ]
        : "Every model follows this one sentence.",
  );
}
