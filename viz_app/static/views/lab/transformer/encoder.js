// The encoder's half: what the chosen cell read, by layer and head.

import { sideOf } from "../../../core/maps.js";
import { ascending, range, remembered, sum } from "../../../core/numbers.js";
import { track } from "../../../core/store.js";
import { gridSide, isNone } from "../../../core/traces.js";
import { cellName, percent } from "../../../core/wording.js";
import { paintAttention } from "../../../draw/attention.js";
import { field } from "../../../widgets/controls.js";
import { card, control, el, fill, rebuilt, synced } from "../../../widgets/dom.js";
import { MEDIUM, photoPanel, THUMBNAIL } from "../../../widgets/panels.js";
import { legend } from "../../../widgets/readouts.js";
import { explained } from "../../../widgets/terms.js";
import { choosesCell } from "../cells.js";
import { markReader, OWN_TERMS, readerOf, roles } from "./shared.js";

/** @import { SelfAttention } from "../state.js" */

const BRIGHTEST_CELLS = 6;
const LEAST_LEAK = 0.1; // of all that a cell read, the class token included

/** @type {(weights: number[]) => number[]} */
function timesUniform(weights) {
  const even = sum(weights) / weights.length || 1;
  return weights.map((weight) => weight / even);
}

/** For each layer, the mean of its heads and then each head. They share a scale, chosen as `sharedTop` chooses. */
const layersOf = remembered((/** @type {SelfAttention} */ { weights, class_token }) =>
  weights.map((heads, layer) => {
    const mean = heads[0].map((_, cell) => sum(heads.map((head) => head[cell])));
    const maps = [mean, ...heads].map(timesUniform);
    const tops = ascending(maps.map((map) => ascending(map).at(-BRIGHTEST_CELLS) ?? 0));
    const tokens = [sum(class_token[layer]) / heads.length, ...class_token[layer]];
    return { maps, tokens, top: Math.ceil(Math.max(4, tops[tops.length >> 1])) };
  }),
);

/**
 * A layer that the encoder lacks means its last, and a head that it lacks means their mean.
 * @param {SelfAttention} answer
 * @param {number | null} wantedLayer
 * @param {number | null} wantedHead
 */
function readingOf(answer, wantedLayer, wantedHead) {
  const layers = answer.weights.length;
  const layer = Math.min(wantedLayer ?? layers, layers);
  const { maps, tokens, top } = layersOf(answer)[layer - 1];
  const head = wantedHead !== null && wantedHead < maps.length ? wantedHead : null;
  return { layers, layer, head, map: maps[head ?? 0], token: tokens[head ?? 0], top };
}

/**
 * The share of a map that lies outside `cell` and the eight round it.
 * @type {(map: number[], cell: number) => number}
 */
function farShare(map, cell) {
  const side = sideOf(map);
  /** @type {(other: number) => boolean} */
  const far = (other) =>
    Math.abs((other % side) - (cell % side)) > 1 || Math.abs(Math.floor(other / side) - Math.floor(cell / side)) > 1;
  return sum(map.filter((_, other) => far(other))) / map.length;
}

/**
 * How much of its attention came from afar, and the rest of a sentence that says what that means.
 * @type {(reading: {map: number[], token: number}, cell: number) => [share: string, meaning: string]}
 */
export function describeReach({ map, token }, cell) {
  const far = farShare(map, cell);
  const meaning =
    far * (1 - token) < LEAST_LEAK ? "Little leaks in here." : "That is how a thing leaks into other cells.";
  return [percent(far), ` of what it read from cells came from beyond its neighbours. ${meaning}`];
}

/** @type {(state: State) => ReturnType<typeof readingOf> | null} */
export const shownReading = ({ self_attention, layer, head }) =>
  self_attention && readingOf(self_attention, layer, head);

/** @type {Painter} */
export function paintReading(context, state) {
  const reading = shownReading(state);
  if (reading) paintAttention(context, reading.map, reading.top, state);
  markReader(context, state, "query");
}

/** @type {(app: App) => HTMLElement} */
export function selfCard(app) {
  const label = "The cells that the chosen cell read. Arrow keys choose another cell.";
  const canvas = photoPanel("self", MEDIUM, label, paintReading);
  const findings = el("div.reach", (state) => {
    const reading = shownReading(state);
    if (!reading) return null;
    const [share, meaning] = describeReach(reading, readerOf(state));
    const token = [" The ", explained(OWN_TERMS.token, "class token"), ` took ${percent(reading.token)}.`];
    return el("p.half", el("b", share), meaning, el("span.note", token));
  });
  const equations = el("div.roles", (state) =>
    roles(OWN_TERMS.dot, ['"softmax"({QK^⊤}÷{√d})V'], {
      query: `from ${cellName(readerOf(state), gridSide(state))}`,
      key: "from every cell",
      value: "from every cell",
    }),
  );
  return card(
    [el("span", "Encoder: ", explained(OWN_TERMS.self, "self-attention")), el("span.note", "Choose any cell.")],
    el("div.pair", choosesCell(app, canvas), el("div.result", layerSlider(app), headChoice(app))),
    // The encoder has an outline whatever the decoder is, so the legend is that of any model with attention.
    legend(
      (state) => shownReading(state)?.top ?? 4,
      ({ scene: { own } }) => own.find((trace) => !isNone(trace)) ?? own[0],
    ),
    findings,
    control("equations", equations),
  );
}

/** @type {(app: App) => HTMLElement} */
function layerSlider(app) {
  const slider = el("input", {
    type: "range",
    min: 1,
    "aria-label": "Layer",
    disabled: true,
    oninput: () => app.set({ layer: slider.valueAsNumber }),
  });
  const number = el("span.number");
  // The slider stays as it is while the next answer is awaited.
  track((state) => {
    const reading = shownReading(state);
    if (!reading) return;
    Object.assign(slider, { disabled: false, max: reading.layers, value: reading.layer });
    fill(number, `${reading.layer} of ${reading.layers}`);
  });
  return control("layer", field(explained(OWN_TERMS.layer), slider, number));
}

/**
 * Each head's map is the button that chooses it. The buttons outlast an answer, so that they keep the focus.
 * @type {(app: App) => HTMLElement}
 */
function headChoice(app) {
  const buttons = el("div.heads", { role: "group", "aria-label": "Head" });
  /** @type {(head: number | null) => HTMLElement} */
  const headButton = (head) => {
    const canvas = photoPanel(`head-${head ?? "all"}`, THUMBNAIL, "Map", (context, state) => {
      const reading = state.self_attention && readingOf(state.self_attention, state.layer, head);
      if (reading) paintAttention(context, reading.map, reading.top, state);
    });
    const name = String(head ?? "All");
    const button = el("button.frame", { "aria-label": name, onclick: () => app.set({ head }) }, canvas, name);
    return synced(button, (state) => ({ "aria-current": (shownReading(state) ?? state).head === head }));
  };
  let count = 0;
  rebuilt(
    buttons,
    (state) => [(count = state.self_attention?.weights[0].length ?? count)],
    () => count > 0 && [null, ...range(count).map((head) => head + 1)].map(headButton),
  );
  return control("head", el("div", el("span.label", explained(OWN_TERMS.head)), buttons));
}
