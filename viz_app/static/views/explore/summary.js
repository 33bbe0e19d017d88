// The picture that Explore rests on: what is said beside it, its button and its slide.

import { TERMS } from "../../core/glossary.js";
import { isNearlyFlat } from "../../core/outline.js";
import { nounsOf, summaryMap, thingsOf } from "../../core/summary.js";
import { isHard, isNone, ownTrace, showsSummary } from "../../core/traces.js";
import { describeTrace } from "../../core/wording.js";
import { subjectStep } from "../../core/words.js";
import { THING_COLOURS } from "../../draw/palettes.js";
import { paintSummary } from "../../draw/summary.js";
import { bound, button, el } from "../../widgets/dom.js";
import { topFor } from "../../widgets/single.js";
import { withTerms } from "../../widgets/terms.js";

/** @import { App, Scope, Slide } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { Trace } from "../../core/types.js" */

const ANY_OF = new Intl.ListFormat("en-GB", { type: "disjunction" });

/** @type {(trace: Trace) => string} */
function describeSummary(trace) {
  if (isNone(trace))
    return "This model has no attention, so there is nothing to outline: every word reads the same average of the cells.";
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

/** @type {(scope: Scope) => HTMLElement} */
export const summaryFinding = (scope) =>
  bound(
    scope,
    el("div.finding"),
    (state) => [ownTrace(state)],
    (trace) => [
      el("p", withTerms(describeSummary(trace), { nouns: TERMS.summary })),
      el("p.note", "Choose any word to see its own map."),
    ],
  );

/**
 * Gives a thing's words the colour of its line. They show it while the summary does.
 * @type {import("../../widgets/player.js").Decorate}
 */
export function colourThing(element, trace, step) {
  const index = thingsOf(trace).findIndex(({ steps }) => steps.includes(step));
  element.classList.toggle("sat-thing", index >= 0);
  element.style.setProperty("--thing", THING_COLOURS[index] ?? "");
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function summaryButton(app, scope) {
  const element = button("Summary", () =>
    app.set({ overview: "summary", playing: false, step: subjectStep(ownTrace(app.state)) }),
  );
  scope.watch(
    (state) => [showsSummary(state)],
    (shown) => element.setAttribute("aria-pressed", String(shown)),
  );
  return element;
}

/** @type {(state: State) => Slide} */
export function summarySlide(state) {
  const trace = ownTrace(state);
  const top = topFor(state, state.scene.own, summaryMap(trace));
  return {
    title: `“${trace.text}”`,
    subject: `${trace.model.name}-summary`,
    panels: [{ overPhoto: (context) => paintSummary(context, trace, top, state) }],
    note: `${describeSummary(trace)} Model: ${describeTrace(trace, state.scene.lineup)}.`,
  };
}
