// Legends, bars and numbers that several views share.

import { TERMS } from "../core/glossary.js";
import { entropyOf, mapsOf, peakOf } from "../core/maps.js";
import { isNone, likeliestWords, ownTrace, shownWord, traceOf } from "../core/traces.js";
import { halfSize, NO_ATTENTION, percent, scaleEnd, times } from "../core/wording.js";
import { rampOf } from "../draw/canvas.js";
import { attentionPalette, legendGround } from "../draw/palettes.js";
import { control, el, rebuilt } from "./dom.js";
import { explained, figure } from "./terms.js";

/** @type {(low: string, palette: Uint32Array, ground: string, high: string, unit: Content) => HTMLElement} */
export function colourScale(low, palette, ground, high, unit) {
  const ramp = Object.assign(rampOf(palette, ground), { className: "sat-ramp", ariaHidden: "true" });
  return el("span.scale", low, ramp, `${high} `, unit);
}

/**
 * The scale, and the outline unless `traceAt` has no attention.
 * @type {(top: (state: State) => number, traceAt?: (state: State) => Trace) => HTMLElement}
 */
export function legend(top, traceAt = ownTrace) {
  return rebuilt(
    el("div.row.note.legend"),
    (state) => [scaleEnd(top(state)), state.colours, state.opacity, !isNone(traceAt(state))],
    (end, colours, opacity, outlined) => [
      colours !== "photo" &&
        colourScale("0", attentionPalette(colours, opacity), legendGround(colours), end, explained(TERMS.uniform)),
      outlined && el("span.scale", el("span.ring"), explained(TERMS.half, "half of the attention")),
    ],
  );
}

/** @type {(share: number) => HTMLElement} */
const bar = (share) => el("span.bar", el("span", { style: `width: ${100 * share}%` }));

/**
 * (word, probability) pairs as bars. `said` is the word that the caption has here.
 * @type {(ranking: Ranking, said?: string) => HTMLElement}
 */
export function wordBars(ranking, said) {
  return el(
    "ol.bars",
    ranking.map(([word, p]) =>
      el(word === said ? "li.said" : "li", el("span.clip", word), bar(p), el("span.number", percent(p))),
    ),
  );
}

/**
 * What `tell` makes of the word being shown.
 * @type {<T>(traceAt: (state: State) => Trace, tell: (trace: Trace, step: number) => T) => (state: State) => T}
 */
export const ofWord = (traceAt, tell) => (state) => tell(...shownWord(traceAt)(state));

/** @type {(traceAt: (state: State) => Trace) => HTMLElement} */
export function alternatives(traceAt) {
  const bars = el("div", (state) => {
    const { ranking, said } = likeliestWords(...shownWord(traceAt)(state));
    return wordBars(ranking, said);
  });
  return control(
    "words",
    el("div", el("h2.subheading", "The likeliest words here, by ", explained(TERMS.probability, "probability")), bars),
  );
}

/** @type {(traceAt: (state: State) => Trace, gated?: boolean) => HTMLElement} */
export function stepFigures(traceAt, gated = true) {
  /** @type {(label: string, term: Term, value: (trace: Trace, step: number) => string) => HTMLElement} */
  const live = (label, term, value) => figure(label, el("span", ofWord(traceAt, value)), term);
  const figures = [
    gated && live("gate β", TERMS.beta, (trace, step) => trace.beta[step].toFixed(2)),
    live("peak α", TERMS.alpha, (trace, step) => `${times(peakOf(mapsOf(trace)[step]))} uniform`),
    live("entropy", TERMS.entropy, (trace, step) => entropyOf(mapsOf(trace)[step]).toFixed(2)),
  ];
  return control("figures", el("p.figures", figures));
}

/**
 * How focused a map is, in words.
 * @type {(traceAt: (state: State) => Trace) => HTMLElement}
 */
export const halfReadout = (traceAt) =>
  el("p.half", (state) => {
    const [trace, step] = shownWord(traceAt)(state);
    if (isNone(trace)) return NO_ATTENTION;
    return ["Half of its attention is in ", el("span.whole", el("b", halfSize(mapsOf(trace)[step])), " of the cells")];
  });

/**
 * Comparisons show each model's own caption beside the sentence that all follow.
 * @type {(traceAt: (state: State) => Trace) => HTMLElement}
 */
export function ownCaption(traceAt) {
  const line = el("p.own", (state) => {
    const { decoding, text, truncated } = traceOf(state.scene.own, traceAt(state).model.name);
    return decoding?.sentence == null && [el("span.note", "Own caption: "), text, truncated && " …"];
  });
  return control("captions", line);
}

/** @type {(colour: string, label: Content) => HTMLElement} */
export const swatch = (colour, label) => el("span.key", el("span.swatch", { style: `background: ${colour}` }), label);

/**
 * On a phone, a `stacking` table puts each row's cells under its name, so that it needs no sideways scrolling.
 * @type {(headings: Content[], rows: Content[][], stacking?: boolean) => HTMLElement}
 */
export function table(headings, rows, stacking = headings.length > 4) {
  const heads = headings.map((heading) => (heading ? el("th", { scope: "col" }, heading) : el("td")));
  return el(
    stacking ? "div.table.stacking" : "div.table",
    el(
      "table",
      el("thead", el("tr", heads)),
      el(
        "tbody",
        rows.map(([name, ...cells]) =>
          el(
            "tr",
            el("th", { scope: "row" }, name),
            cells.map((cell, index) => el("td", { "data-label": heads[index + 1].textContent }, cell)),
          ),
        ),
      ),
    ),
  );
}
