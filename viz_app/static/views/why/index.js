// The model without attention beside the soft one: what each reads, what each says, and what attention gains.

import { attentionFinding, attentionGains } from "../../core/findings.js";
import { TERMS } from "../../core/glossary.js";
import { mapsOf, peakOf, sharedTop } from "../../core/maps.js";
import { shownStep, tracesNamed } from "../../core/traces.js";
import { halfSize, modelTitle } from "../../core/wording.js";
import { sameWord, subjectStep } from "../../core/words.js";
import { paintStep } from "../../draw/attention.js";
import { displayControls } from "../../widgets/controls.js";
import { bound, control, el, fill } from "../../widgets/dom.js";
import { credit, MEDIUM, photoPanel } from "../../widgets/panels.js";
import { caption } from "../../widgets/player.js";
import { legend } from "../../widgets/readouts.js";
import { PUSHED, SHARPNESS, SHARPNESS_SETTING, sharpnessSlider } from "./sharpness.js";
import { WHY_STATE } from "./state.js";
import { namedOnlyBy, picturedSteps, readingOf, sharpnessOf, verdictOf } from "./telling.js";

/** @import { App, Content, Context, Scope, View } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { PageData, Report, Trace } from "../../core/types.js" */

/** @type {(state: State, kind: "none" | "soft") => Trace} */
const trained = ({ scene }, kind) => tracesNamed(scene.own, scene.lineup[kind])[0];
/** @type {(state: State) => Trace} */
const noneSide = (state) => trained(state, "none");
/** @type {(state: State) => Trace} */
const softSide = (state) => (state.sharpness !== 1 && state.sharpened) || trained(state, "soft");
/**
 * That of the trained model, so that the slider changes the maps and not their scale.
 * @type {(state: State) => number}
 */
const top = (state) => sharedTop([trained(state, "soft")]);

/** @type {(state: State, trace: Trace) => number} */
const litStep = (state, trace) =>
  trace === softSide(state)
    ? shownStep(state, trace)
    : sameWord(softSide(state), shownStep(state, softSide(state)), trace);

/** @type {(trace: Trace, step: number) => string} */
function extent(trace, step) {
  const map = mapsOf(trace)[step];
  if (peakOf(map) < 1.01) return "all cells alike";
  return peakOf(map) > 0.99 * map.length ? "one cell" : `half in ${halfSize(map)} of the cells`;
}

/** @type {(state: State) => string} */
function verdict(state) {
  const [soft, itself] = [softSide(state), trained(state, "soft")];
  if (sharpnessOf(soft) === 1) return verdictOf(noneSide(state), soft);
  if (soft === itself) return PUSHED; // A saved file holds only the pushed caption.
  return soft.text === itself.text ? "As trained, it says the same." : `As trained, it says “${itself.text}”.`;
}

/**
 * The scores, if they are of the two models on screen.
 * @type {(state: State, data: PageData) => Report | undefined}
 */
function scoresOf(state, { scores }) {
  /** @type {(trace: Trace) => boolean | undefined} */
  const scored = ({ model }) => scores?.models.some(({ weights }) => weights === model.weights);
  return scores && scored(noneSide(state)) && scored(softSide(state)) && attentionFinding(scores) ? scores : undefined;
}

/** @type {View} */
export const whyView = {
  name: "why",
  label: "Why attention?",
  state: WHY_STATE,
  still: true,
  available: (state) => Boolean(noneSide(state) && trained(state, "soft")),
  traceAt: softSide,
  entering: (state) => ({ step: subjectStep(softSide(state)) }),
  settings: { sharpness: SHARPNESS_SETTING },
  terms: [TERMS.kinds, SHARPNESS, TERMS.alpha, TERMS.uniform, TERMS.half],
  saved(state) {
    const rows = [noneSide(state), softSide(state)];
    return { rows, labels: rows.map((trace) => readingOf(trace).title), top: top(state), own: rows, shared: [] };
  },
  slide,
  build(app, scope) {
    app.keepAnswered(
      scope,
      "sharpened",
      "Captioning at that sharpness",
      (state) => [trained(state, "soft"), state.sharpness],
      ({ model, decoding }, sharpness) =>
        sharpness !== 1 && app.canAsk("sharpen") && { model: model.name, beam: decoding.beam, sharpness },
      { question: "sharpen", hold: true },
    );
    const scores = scoresOf(app.state, app.data);
    return [
      el(
        "div.why",
        side(app, scope, "none", noneSide, softSide),
        side(app, scope, "main", softSide, noneSide),
        bound(
          scope,
          el("p.why-verdict", { "aria-live": "polite" }),
          (state) => [verdict(state)],
          (text) => text,
        ),
        scores && gains(scores),
        app.canAsk("sharpen") && sharpnessSlider(app, scope),
      ),
      el("div.under", legend(scope, top), displayControls(app, scope), credit(app, scope)),
    ];
  },
};

/** @type {(app: App, scope: Scope, name: "none" | "main", traceAt: (state: State) => Trace, otherAt: (state: State) => Trace) => HTMLElement} */
function side(app, scope, name, traceAt, otherAt) {
  const heading = bound(
    scope,
    el("h2"),
    (state) => [traceAt(state), state.scene.lineup],
    (trace, lineup) => [
      el(
        "span",
        { title: modelTitle(lineup, trace.model.name) },
        readingOf(trace).title,
        trace.variant?.edited && " (edited)",
      ),
      el("span.note", readingOf(trace).reads),
    ],
  );
  const pictures = [0, 1].map((place) => {
    const label = el("figcaption");
    const canvas = photoPanel(
      app,
      scope,
      { name: place ? `${name}-second` : name, size: MEDIUM },
      (state) => [traceAt(state), picturedSteps(traceAt(state), litStep(state, traceAt(state)))[place], top(state)],
      (context, trace, step, scaleTop) => {
        paintStep(context, trace, step, scaleTop, app.state);
        context.canvas.setAttribute("aria-label", `For “${trace.words[step]}”: ${extent(trace, step)}`);
        fill(label, el("b", trace.words[step]), " ", el("span.note", extent(trace, step)));
      },
    );
    return el("figure", canvas, label);
  });
  // Every word without attention has the same picture, so there is none to choose.
  const words =
    name === "main"
      ? caption(app, scope, traceAt)
      : bound(
          scope,
          el("p.caption"),
          (state) => [traceAt(state)],
          ({ words }) => words.filter((word) => word !== "<end>").map((word) => el("span.word", word)),
        );
  scope.watch(
    (state) => [traceAt(state), otherAt(state)],
    (trace, other) => {
      const own = namedOnlyBy(trace, other);
      for (const word of words.children) word.classList.toggle("sat-changed", own.includes(word.textContent ?? ""));
    },
  );
  return el("section.card", { "data-side": name }, heading, el("div.twins", pictures), words);
}

/** @type {(scores: Report) => Content} */
function gains(scores) {
  const measures = attentionGains(scores).map(({ label, none, soft, print }) =>
    el(
      "li",
      el("span.note", label),
      el(
        "span",
        el("span.unseen", "without attention "),
        print(none.value),
        " → ",
        el("span.unseen", "with it "),
        el("b", print(soft.value)),
      ),
    ),
  );
  const { answer, detail } = attentionFinding(scores) ?? {};
  return control(
    "gain",
    el(
      "section.card.gains",
      el("h2", { title: detail }, answer, el("span.note", "Over many photos: without → with")),
      el("ol", measures),
    ),
  );
}

/** @type {View["slide"]} */
function slide(state, data) {
  const [sides, scores] = [[noneSide(state), softSide(state)], scoresOf(state, data)];
  const sharpness = sharpnessOf(sides[1]);
  /** @type {(trace: Trace) => import("../../core/contracts.js").SlidePanel[]} */
  const panels = (trace) =>
    picturedSteps(trace, litStep(state, trace)).map((step, place) => ({
      title: place ? undefined : readingOf(trace).title,
      overPhoto: (/** @type {Context} */ context) => paintStep(context, trace, step, top(state), state),
      lines: [
        `“${trace.words[step]}”: ${extent(trace, step)}`,
        "",
        ...(place ? [readingOf(trace).reads, modelTitle(state.scene.lineup, trace.model.name)] : [`“${trace.text}”`]),
      ],
    }));
  const more = sharpness === 1 ? scores && attentionFinding(scores)?.detail : PUSHED;
  return {
    title: "Why attention?",
    subject: sharpness === 1 ? undefined : `sharpness-${sharpness}`,
    panels: sides.flatMap(panels),
    top: top(state),
    note: [...new Set([verdict(state), more ?? ""])].join(" "),
  };
}
