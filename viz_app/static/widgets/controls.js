// Controls that several views share.

import { TERMS } from "../core/glossary.js";
import { remembered } from "../core/numbers.js";
import { choosingModel, isExternal, isSoft, LAST_OF_KIND, ownTrace, traceOf, tracesNamed } from "../core/traces.js";
import { modelTitle } from "../core/wording.js";
import { control, el, rebuilt, synced } from "./dom.js";
import { explained } from "./terms.js";

/**
 * One of several.
 * @type {<V>(label: string, options: [value: V, text: Content, title?: string][], selected: (state: State) => V, choose: (value: V) => unknown) => HTMLElement}
 */
export function choice(label, options, selected, choose) {
  const buttons = options.map(([value, text, title]) => {
    const option = el("button", { title, onclick: () => choose(value) }, text);
    return synced(option, (state) => ({ "aria-pressed": selected(state) === value }));
  });
  return el("div.choice", { role: "group", "aria-label": label }, buttons);
}

/** @type {<K extends keyof State>(app: App, label: string, key: K, options: [value: State[K], text: string][]) => HTMLElement} */
export const setting = (app, label, key, options) =>
  choice(
    label,
    options,
    (state) => state[key],
    (value) => app.set({ [key]: value }),
  );

/**
 * `attributesAt` gives its `max`, and then its `value`.
 * @type {(label: string, choose: (value: number) => unknown, attributesAt: (state: State) => import("./dom.js").Attributes) => HTMLInputElement}
 */
export function slider(label, choose, attributesAt) {
  const input = el("input", { type: "range", "aria-label": label, oninput: () => choose(input.valueAsNumber) });
  return synced(input, attributesAt);
}

/** @type {(label: string, selected: (state: State) => number, choose: (width: number) => unknown) => HTMLElement} */
export function beamChoice(label, selected, choose) {
  const widths = [1, 2, 3, 5, 10].map((width) => /** @type {[number, number]} */ ([width, width]));
  return field(explained(TERMS.beam, label), choice("Beam width", widths, selected, choose));
}

/** @type {(label: Content, ...controls: Content[]) => HTMLElement} */
export const field = (label, ...controls) => el("div.field", el("span.label", label), controls);

/**
 * Each model by its λ, or else by its name and what was done to it.
 * @type {(app: App, label: string, traces: Trace[], selected: (state: State) => string) => HTMLElement | false}
 */
function modelChoice(app, label, traces, selected) {
  /** @type {[string, Content, string][]} */
  const options = traces.map(({ model: { name, lam } }) => {
    const title = modelTitle(app.state.scene.lineup, name);
    return [name, label === "λ" ? lam : title, title];
  });
  const buttons = choice(label, options, selected, (name) => app.set(choosingModel(app.state, name)));
  return traces.length > 0 && field(label === "λ" ? explained(TERMS.lambda, label) : label, buttons);
}

/** @type {(app: App, selected: (state: State) => string) => HTMLElement | false} */
const lambdaChoice = (app, selected) =>
  modelChoice(app, "λ", tracesNamed(app.state.scene.own, app.state.scene.lineup.lambdas), selected);

/**
 * The models of one kind that only their names tell apart.
 * @type {(scene: Scene, kind: Kind) => Trace[]}
 */
function namedOfKind({ own, lineup }, kind) {
  const names = lineup[kind].filter((name) => !lineup.lambdas.includes(name));
  return lineup[kind].length > 1 ? tracesNamed(own, names) : [];
}

/**
 * Chooses among one kind of model: those of the λ series by their λ, and any others by name.
 * @type {(app: App, kind: Kind, selected: (state: State) => string) => {lambdas: HTMLElement | false, named: HTMLElement | false}}
 */
export function modelChoices(app, kind, selected) {
  const lambdas = kind === "soft" && lambdaChoice(app, selected);
  const label = kind === "hard" ? "Hard model" : lambdas ? "Other models" : "Model";
  return { lambdas, named: modelChoice(app, label, namedOfKind(app.state.scene, kind), selected) };
}

/** @typedef {keyof typeof LAST_OF_KIND} Kind */
/** @type {[Kind, string][]} */
const KINDS = [
  ["none", "None"],
  ["soft", "Soft"],
  ["hard", "Hard"],
];

/** @type {(app: App) => Content} */
function modelSwitch(app) {
  const { scene } = app.state;
  const kinds = KINDS.filter(([kind]) => scene.lineup[kind].length);
  /** @param {Kind} kind */
  function chooseKind(kind) {
    const last = traceOf(tracesNamed(scene.own, scene.lineup[kind]), app.state[LAST_OF_KIND[kind]]);
    app.set(choosingModel(app.state, last.model.name));
  }
  /** @type {(state: State) => string} */
  const selected = (state) => state.model;
  const lambdas = lambdaChoice(app, selected);
  if (lambdas) {
    synced(lambdas, (state) => ({ title: !isSoft(ownTrace(state)) && "λ is part of the soft loss only" }));
    for (const option of lambdas.querySelectorAll(".sat-choice button"))
      synced(option, (state) => ({ disabled: !isSoft(ownTrace(state)) }));
  }
  const named =
    kinds.length > 1
      ? [...kinds.flatMap(([kind]) => namedOfKind(scene, kind)), ...scene.own.filter(isExternal)]
      : scene.own.filter(({ model }) => scene.own.length > 1 && !scene.lineup.lambdas.includes(model.name));
  return [
    kinds.length > 1 &&
      field(
        explained(TERMS.kinds, "Attention"),
        choice("Attention", kinds, (state) => /** @type {Kind} */ (ownTrace(state).model.attention), chooseKind),
      ),
    lambdas,
    modelChoice(app, kinds.length > 1 || lambdas ? "Other models" : "Model", named, selected),
    el("span.edited", editedMark(ownTrace)),
  ];
}

/** @type {(traceAt: (state: State) => Trace) => (state: State) => Content} */
export const editedMark = (traceAt) => (state) => traceAt(state).variant?.edited && explained(TERMS.edited, "edited");

/**
 * Text that changes whenever the controls for a scene's models would.
 * @type {(scene: Scene) => string}
 */
export const modelsKey = remembered(({ own, lineup }) => JSON.stringify([own.map(({ model }) => model), lineup]));

/**
 * Every position is a checkpoint, so the options come from the scene's models, and follow those that arrive later.
 * @type {(app: App) => HTMLElement}
 */
export function modelControls(app) {
  // An upload's first model arrives alone. The switch stays in place, disabled, until the others have come.
  /** @type {(state: State) => boolean} */
  const isWaiting = (state) => state.scene.own.length === 1 && app.lacksModels(state);
  let shown = "";
  /** @type {(state: State) => [string]} */
  const models = (state) => [(shown = isWaiting(state) ? shown : modelsKey(state.scene))];
  const element = rebuilt(el("div.row.models"), models, () => modelSwitch(app));
  synced(element, (state) => ({ inert: isWaiting(state), style: isWaiting(state) && "opacity: 0.5" }));
  return control("model", element);
}

/** @type {(app: App) => HTMLElement} */
export function detailsButton(app) {
  const fold = el("button.fold", { onclick: () => app.set({ unfolded: !app.state.unfolded }) }, "Details");
  return synced(fold, (state) => ({ "aria-expanded": state.unfolded }));
}

/** @type {(app: App) => HTMLElement} */
export const colourChoice = (app) =>
  setting(app, "Colours", "colours", [
    ["veil", "Veil"],
    ["heat", "Heat"],
    ["photo", "True colours"],
    ["spotlight", "Spotlight"],
  ]);

/**
 * How maps are drawn, apart from their colours.
 * @type {(app: App, scale: boolean) => Content}
 */
export function drawingSettings(app, scale) {
  const opacity = slider(
    "Opacity",
    (opacity) => app.set({ opacity }),
    (state) => ({ max: 1, step: 0.05, value: state.opacity, disabled: state.colours === "photo" }),
  );
  return [
    setting(app, "Cells", "smooth", [
      [true, "Smooth"],
      [false, "Raw cells"],
    ]),
    scale &&
      field(
        explained(TERMS.scale, "Scale"),
        setting(app, "Scale", "scale", [
          ["shared", "Shared"],
          ["word", "Per word"],
        ]),
      ),
    field("Opacity", opacity),
  ];
}

/**
 * The choice of colours, and the other settings under Details.
 * @type {(app: App, options?: {scale?: boolean}) => HTMLElement}
 */
export function displayControls(app, { scale = false } = {}) {
  const folded = el("div.row", drawingSettings(app, scale));
  synced(folded, (state) => ({ hidden: !state.unfolded }));
  return control("display", el("div.row.small.display", colourChoice(app), detailsButton(app), folded));
}
