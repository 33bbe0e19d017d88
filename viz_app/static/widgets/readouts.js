// Legends, bars and numbers that several views share.

import { TERMS } from "../core/glossary.js";
import { entropyOf, mapsOf, peakOf } from "../core/maps.js";
import { range } from "../core/numbers.js";
import { isNone, likeliestWords, ownTrace, shownStep, traceOf } from "../core/traces.js";
import { halfSize, NO_ATTENTION, percent, scaleEnd, times } from "../core/wording.js";
import { contextOf, paintValues } from "../draw/canvas.js";
import { attentionPalette, legendGround } from "../draw/palettes.js";
import { bound, control, el } from "./dom.js";
import { explained, figure } from "./terms.js";

/** @import { Content, Scope, Term } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Ranking, Trace } from "../core/types.js" */

/** @type {(palette: Uint32Array, ground?: string) => HTMLElement} */
export function ramp(palette, ground = "#fff") {
  const canvas = el("canvas.ramp", { width: 256, height: 1, "aria-hidden": true, style: `background: ${ground}` });
  paintValues(contextOf(canvas), range(256), 256, 255, palette);
  return canvas;
}

/**
 * The scale, and the outline unless `traceAt` has no attention.
 * @type {(scope: Scope, top: (state: State) => number, traceAt?: (state: State) => Trace) => HTMLElement}
 */
export function legend(scope, top, traceAt = ownTrace) {
  return bound(
    scope,
    el("div.row.note.legend"),
    (state) => [top(state), state.colours, state.opacity, !isNone(traceAt(state))],
    (value, colours, opacity, outlined) => [
      colours !== "photo" &&
        el(
          "span.scale",
          "0",
          ramp(attentionPalette(colours, opacity), legendGround(colours)),
          `${scaleEnd(value)} `,
          explained(TERMS.uniform),
        ),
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

/** @type {(traceAt: (state: State) => Trace) => (state: State) => [Trace, number]} */
export const shownWord = (traceAt) => (state) => [traceAt(state), shownStep(state, traceAt(state))];

/** @type {(scope: Scope, traceAt: (state: State) => Trace) => HTMLElement} */
export function alternatives(scope, traceAt) {
  const bars = bound(scope, el("div"), shownWord(traceAt), (trace, step) => {
    const { ranking, said } = likeliestWords(trace, step);
    return wordBars(ranking, said);
  });
  return control(
    "words",
    el("div", el("h2.subheading", "The likeliest words here, by ", explained(TERMS.probability, "probability")), bars),
  );
}

/** @type {(scope: Scope, traceAt: (state: State) => Trace, gated?: boolean) => HTMLElement} */
export function stepFigures(scope, traceAt, gated = true) {
  /** @type {(label: string, term: Term, value: (trace: Trace, step: number) => string) => HTMLElement} */
  const ofWord = (label, term, value) => figure(label, bound(scope, el("span"), shownWord(traceAt), value), term);
  const figures = [
    gated && ofWord("gate β", TERMS.beta, (trace, step) => trace.beta[step].toFixed(2)),
    ofWord("peak α", TERMS.alpha, (trace, step) => `${times(peakOf(mapsOf(trace)[step]))} uniform`),
    ofWord("entropy", TERMS.entropy, (trace, step) => entropyOf(mapsOf(trace)[step]).toFixed(2)),
  ];
  return control("figures", el("p.figures", figures));
}

/**
 * How focused a map is, in words.
 * @type {(scope: Scope, traceAt: (state: State) => Trace) => HTMLElement}
 */
export const halfReadout = (scope, traceAt) =>
  bound(scope, el("p.half"), shownWord(traceAt), (trace, step) =>
    isNone(trace)
      ? NO_ATTENTION
      : ["Half of its attention is in ", el("span.whole", el("b", halfSize(mapsOf(trace)[step])), " of the cells")],
  );

/**
 * Comparisons show each model's own caption beside the sentence that all follow.
 * @type {(scope: Scope, traceAt: (state: State) => Trace) => HTMLElement}
 */
export function ownCaption(scope, traceAt) {
  return control(
    "captions",
    bound(
      scope,
      el("p.own"),
      (state) => [traceOf(state.scene.own, traceAt(state).model.name)],
      (trace) =>
        trace.decoding?.sentence == null && [el("span.note", "Own caption: "), trace.text, trace.truncated && " …"],
    ),
  );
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
