// The picture that Explore rests on: what is said beside it, a map for each thing, and its slide.

import { TERMS } from "../../core/glossary.js";
import { isNearlyFlat } from "../../core/outline.js";
import { nounsOf, thingsOf } from "../../core/summary.js";
import { isHard, isNone, ownTrace } from "../../core/traces.js";
import { describeTrace, NO_ATTENTION } from "../../core/wording.js";
import { paintAttention } from "../../draw/attention.js";
import { THING_COLOURS } from "../../draw/palettes.js";
import { paintSummary } from "../../draw/summary.js";
import { el, rebuilt } from "../../widgets/dom.js";
import { fitted, photoPanel, SMALL } from "../../widgets/panels.js";
import { choosesWord } from "../../widgets/player.js";
import { withTerms } from "../../widgets/terms.js";

/** @import { Thing } from "../../core/summary.js" */

const MOST_MAPS = 4;
const ANY_OF = new Intl.ListFormat("en-GB", { type: "disjunction" });

/** @type {(trace: Trace) => string} */
function describeSummary(trace) {
  if (isNone(trace)) return NO_ATTENTION;
  if (nounsOf(trace).length === 0) return "No nouns were found in this caption, so nothing is outlined.";
  const flat = nounsOf(trace).filter(({ map }) => isNearlyFlat(map));
  return [
    thingsOf(trace).length > 0 &&
      (isHard(trace)
        ? "The lines show where the model was likeliest to look as it said the nouns."
        : "The lines show where the model looked as it said the nouns."),
    flat.length > 0 &&
      `There is no line for ${ANY_OF.format(flat.map(({ name }) => `“${name}”`))}: the attention was nearly even.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @type {() => HTMLElement} */
export const summaryFinding = () =>
  el("div", (state) => [
    el("p", withTerms(describeSummary(ownTrace(state)), { nouns: TERMS.summary })),
    el("p.note", "Choose any word to see its own map."),
  ]);

/**
 * Gives a thing's words the colour of its line. They show it while the summary does.
 * @type {(element: HTMLElement, trace: Trace, step: number) => void}
 */
export function colourThing(element, trace, step) {
  const index = thingsOf(trace).findIndex(({ steps }) => steps.includes(step));
  element.classList.toggle("sat-thing", index >= 0);
  element.style.setProperty("--thing", THING_COLOURS[index] ?? "");
}

/**
 * A small map for each of the first things named, which shows at a glance that the attention moves.
 * @type {(app: App, top: (state: State, map: number[]) => number) => HTMLElement}
 */
export function thingMaps(app, top) {
  /** @type {(trace: Trace, thing: Thing) => HTMLElement} */
  function thingMap(trace, { name, steps, map }) {
    const canvas = photoPanel(`thing-${steps[0]}`, SMALL, "The map for", (context, state) =>
      paintAttention(context, map, top(state, map), state),
    );
    const [label, last] = [el("span.word", name), steps[steps.length - 1]];
    colourThing(label, trace, last);
    return el("button", choosesWord(app, last, undefined, false), fitted(canvas), label);
  }
  return rebuilt(
    el("div.thing-maps"),
    (state) => [ownTrace(state)],
    (trace) =>
      nounsOf(trace)
        .slice(0, MOST_MAPS)
        .map((thing) => thingMap(trace, thing)),
  );
}

/** @type {(state: State) => Slide} */
export function summarySlide(state) {
  const trace = ownTrace(state);
  return {
    title: `“${trace.text}”`,
    subject: `${trace.model.name}-summary`,
    panels: [{ overPhoto: (context) => paintSummary(context, trace, state) }],
    note: `${describeSummary(trace)} Model: ${describeTrace(trace, state.scene.lineup)}.`,
  };
}
