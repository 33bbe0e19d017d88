// Legends, bars and numbers that several views share.

import { TERMS } from "../core/glossary.js";
import { entropyOf, mapsOf, peakOf, sideOf } from "../core/maps.js";
import { range } from "../core/numbers.js";
import { shownStep, traceOf } from "../core/traces.js";
import { cellName, percent, times } from "../core/wording.js";
import { contextOf, paintValues } from "../draw/canvas.js";
import { attentionPalette } from "../draw/palettes.js";
import { bound, el } from "./dom.js";
import { figure } from "./terms.js";

/** @import { Content, Scope } from "../core/contracts.js" */
/** @import { State } from "../core/state.js" */
/** @import { Ranking, Trace } from "../core/types.js" */

/** @type {(palette: Uint32Array) => HTMLElement} */
export function ramp(palette) {
  const canvas = el("canvas.ramp", { width: 256, height: 1, "aria-hidden": "true" });
  paintValues(contextOf(canvas), range(256), 256, 255, palette);
  return canvas;
}

/** @type {(scope: Scope, top: (state: State) => number) => HTMLElement} */
export function legend(scope, top) {
  return bound(
    scope,
    el("div.legend"),
    (state) => [top(state), state.colours, state.opacity],
    (value, colours, opacity) => [
      "0",
      ramp(attentionPalette(colours, opacity)),
      `${Number(value.toFixed(1))}${Number.isInteger(value) ? "+" : ""} × uniform`,
    ],
  );
}

/** @type {(share: number) => HTMLElement} */
export function bar(share) {
  const filled = el("span");
  filled.style.width = `${100 * share}%`;
  return el("span.bar", filled);
}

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
 * The likeliest words at a step. The caption's own word is always among them.
 * @type {(scope: Scope, traceAt: (state: State) => Trace) => HTMLElement}
 */
export function alternatives(scope, traceAt) {
  return bound(
    scope,
    el("div", { "aria-label": "Likeliest words", role: "group" }),
    (state) => [traceAt(state), shownStep(state, traceAt(state))],
    (trace, step) => {
      const said = trace.unknown[step] ? "<unk>" : trace.words[step];
      const ranking = trace.alternatives[step].slice(0, 4);
      if (!ranking.some(([word]) => word === said)) ranking.splice(-1, 1, [said, Math.exp(trace.log_prob[step])]);
      return wordBars(ranking, said);
    },
  );
}

/** @type {(scope: Scope, traceAt: (state: State) => Trace) => HTMLElement} */
export function stepFigures(scope, traceAt) {
  return bound(
    scope,
    el("p.figures"),
    (state) => [traceAt(state), shownStep(state, traceAt(state))],
    (trace, step) => {
      const map = mapsOf(trace)[step];
      return [
        figure("gate β", trace.beta[step].toFixed(2), TERMS.beta),
        figure("peak", `${times(peakOf(map))} uniform`),
        trace.location
          ? figure("read", cellName(trace.location[step], sideOf(map)))
          : figure("entropy", entropyOf(map).toFixed(2), TERMS.entropy),
      ];
    },
  );
}

/**
 * Comparisons show each model's own caption beside the sentence that all follow.
 * @type {(scope: Scope, traceAt: (state: State) => Trace) => HTMLElement}
 */
export function ownCaption(scope, traceAt) {
  return bound(
    scope,
    el("p.own"),
    (state) => [traceOf(state.scene.own, traceAt(state).model.name)],
    (trace) =>
      trace.decoding.sentence === null && [el("span.note", "Own caption: "), trace.text, trace.truncated && " …"],
  );
}

/** @type {(colour: string, label: Content) => HTMLElement} */
export function swatch(colour, label) {
  const square = el("span.swatch");
  square.style.background = colour;
  return el("span.key", square, label);
}

/** @type {(headings: Content[], rows: Content[][]) => HTMLElement} */
export function table(headings, rows) {
  return el(
    "div.table",
    el(
      "table",
      el(
        "thead",
        el(
          "tr",
          headings.map((heading) => el("th", { scope: "col" }, heading)),
        ),
      ),
      el(
        "tbody",
        rows.map(([name, ...cells]) =>
          el(
            "tr",
            el("th", { scope: "row" }, name),
            cells.map((cell) => el("td", cell)),
          ),
        ),
      ),
    ),
  );
}
