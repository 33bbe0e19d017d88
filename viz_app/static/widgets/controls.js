// Controls that several views share. `scope` keeps them in step with the state.

import { TERMS } from "../core/glossary.js";
import { remembered } from "../core/numbers.js";
import { choosingModel, isExternal, isSoft, LAST_OF_KIND, ownTrace, traceOf, tracesNamed } from "../core/traces.js";
import { modelTitle } from "../core/wording.js";
import { bound, control, el, rebuilt } from "./dom.js";
import { explained } from "./terms.js";

/** @import { App, Content, Scope } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Scene, Trace } from "../core/types.js" */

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

/** @type {(app: App, scope: Scope, label: string, traces: Trace[], selected: (state: State) => string, text: (model: Trace["model"]) => Content) => HTMLElement} */
function among(app, scope, label, traces, selected, text) {
  const { lineup } = app.state.scene;
  const options = traces.map(({ model }) => ({
    label: text(model),
    value: model.name,
    title: modelTitle(lineup, model.name),
  }));
  return choice(scope, label, options, selected, (name) => app.set(choosingModel(app.state, name)));
}

/** @type {(app: App, scope: Scope, selected: (state: State) => string) => HTMLElement | false} */
function lambdaChoice(app, scope, selected) {
  const series = tracesNamed(app.state.scene.own, app.state.scene.lineup.lambdas);
  return (
    series.length > 0 &&
    field(
      explained(TERMS.lambda, "λ"),
      among(app, scope, "λ", series, selected, (model) => model.lam),
    )
  );
}

/**
 * Each by its name, and by what was done to it.
 * @type {(app: App, scope: Scope, label: string, traces: Trace[], selected: (state: State) => string) => HTMLElement | false}
 */
const namedChoice = (app, scope, label, traces, selected) =>
  traces.length > 0 &&
  field(
    label,
    among(app, scope, label, traces, selected, ({ name }) => modelTitle(app.state.scene.lineup, name)),
  );

/**
 * The models of one kind that only their names tell apart.
 * @type {(scene: Scene, kind: Kind) => Trace[]}
 */
const namedOfKind = ({ own, lineup }, kind) =>
  lineup[kind].length > 1
    ? tracesNamed(
        own,
        lineup[kind].filter((name) => !lineup.lambdas.includes(name)),
      )
    : [];

/**
 * Chooses among one kind of model: those of the λ series by their λ, and any others by name.
 * @type {(app: App, scope: Scope, kind: Kind, selected: (state: State) => string) => {lambdas: HTMLElement | false, named: HTMLElement | false}}
 */
export function modelChoices(app, scope, kind, selected) {
  const lambdas = kind === "soft" && lambdaChoice(app, scope, selected);
  const label = kind === "hard" ? "Hard model" : lambdas ? "Other models" : "Model";
  return { lambdas, named: namedChoice(app, scope, label, namedOfKind(app.state.scene, kind), selected) };
}

/** @typedef {keyof typeof LAST_OF_KIND} Kind */
/** @type {{value: Kind, label: string}[]} */
const KINDS = [
  { value: "none", label: "None" },
  { value: "soft", label: "Soft" },
  { value: "hard", label: "Hard" },
];

/** @type {(app: App, scope: Scope) => Content} */
function modelSwitch(app, scope) {
  const { scene } = app.state;
  const kinds = KINDS.filter(({ value }) => scene.lineup[value].length);
  /** @param {Kind} kind */
  function chooseKind(kind) {
    const last = traceOf(tracesNamed(scene.own, scene.lineup[kind]), app.state[LAST_OF_KIND[kind]]);
    app.set(choosingModel(app.state, last.model.name));
  }
  /** @type {(state: State) => string} */
  const selected = (state) => state.model;
  const lambdas = lambdaChoice(app, scope, selected);
  if (lambdas)
    scope.watch(
      (state) => [isSoft(ownTrace(state))],
      (soft) => {
        lambdas.title = soft ? "" : "λ is part of the soft loss only";
        for (const element of lambdas.querySelectorAll(".sat-choice button"))
          element.toggleAttribute("disabled", !soft);
      },
    );
  const named =
    kinds.length > 1
      ? [...kinds.flatMap(({ value }) => namedOfKind(scene, value)), ...scene.own.filter(isExternal)]
      : scene.own.filter(({ model }) => scene.own.length > 1 && !scene.lineup.lambdas.includes(model.name));
  return [
    kinds.length > 1 &&
      field(
        explained(TERMS.kinds, "Attention"),
        choice(scope, "Attention", kinds, (state) => /** @type {Kind} */ (ownTrace(state).model.attention), chooseKind),
      ),
    lambdas,
    namedChoice(app, scope, kinds.length > 1 || lambdas ? "Other models" : "Model", named, selected),
    bound(
      scope,
      el("span.edited"),
      (state) => [ownTrace(state).variant?.edited],
      (edited) => edited && explained(TERMS.edited, "edited"),
    ),
  ];
}

/**
 * Every position is a checkpoint, so the options come from the scene's models, and follow those that arrive later.
 * @type {(app: App, scope: Scope) => HTMLElement}
 */
export function modelControls(app, scope) {
  const options = remembered((/** @type {Scene} */ { own, lineup }) =>
    JSON.stringify([own.map(({ model }) => model), lineup]),
  );
  // An upload's first model arrives alone. The switch stays in place, disabled, until the others have come.
  /** @type {(state: State) => boolean} */
  const isWaiting = (state) => state.scene.own.length === 1 && app.lacksModels(state);
  let shown = "";
  const element = rebuilt(
    app,
    scope,
    el("div.row.models"),
    (state) => [(shown = isWaiting(state) ? shown : options(state.scene))],
    (inner) => modelSwitch(app, inner),
  );
  scope.watch(
    (state) => [isWaiting(state)],
    (inert) => Object.assign(element, { inert }).style.setProperty("opacity", inert ? "0.5" : null),
  );
  return control("model", element);
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function detailsButton(app, scope) {
  const fold = el(
    "button.fold",
    { type: "button", onclick: () => app.set({ unfolded: !app.state.unfolded }) },
    "Details",
  );
  scope.watch(
    (state) => [state.unfolded],
    (unfolded) => fold.setAttribute("aria-expanded", String(unfolded)),
  );
  return fold;
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
export const colourChoice = (app, scope) =>
  setting(app, scope, "Colours", "colours", [
    ["veil", "Veil"],
    ["heat", "Heat"],
    ["photo", "True colours"],
    ["spotlight", "Spotlight"],
  ]);

/**
 * How maps are drawn, apart from their colours.
 * @type {(app: App, scope: Scope, scale: boolean) => Content}
 */
export function drawingSettings(app, scope, scale) {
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
  return [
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
  ];
}

/**
 * The choice of colours, and the other settings under Details.
 * @type {(app: App, scope: Scope, options?: {scale?: boolean}) => HTMLElement}
 */
export function displayControls(app, scope, { scale = false } = {}) {
  const folded = el("div.row", drawingSettings(app, scope, scale));
  scope.watch(
    (state) => [state.unfolded],
    (unfolded) => (folded.hidden = !unfolded),
  );
  return control("display", el("div.row.small.display", colourChoice(app, scope), detailsButton(app, scope), folded));
}
