// The model without attention beside the soft one: what each reads, what each says, and what attention gains.

import { attentionFinding, attentionGains } from "../../core/findings.js";
import { TERMS } from "../../core/glossary.js";
import { peakOf, sharedTop } from "../../core/maps.js";
import { shownStep, tracesNamed } from "../../core/traces.js";
import { halfSize, modelTitle, phrase } from "../../core/wording.js";
import { subjectStep } from "../../core/words.js";
import { paintAttention } from "../../draw/attention.js";
import { displayControls } from "../../widgets/controls.js";
import { control, el } from "../../widgets/dom.js";
import { credit, fitted, MEDIUM, photoPanel } from "../../widgets/panels.js";
import { caption } from "../../widgets/player.js";
import { legend, ofWord } from "../../widgets/readouts.js";
import { PUSHED, SHARPNESS, SHARPNESS_SETTING, sharpnessSlider } from "./sharpness.js";
import { picturedThings, readingOf, sharpnessOf } from "./telling.js";

/** @import { Report } from "../../core/report.js" */

export const WHY_STATE = {
  kept: {
    /** What the soft model's scores are multiplied by. */
    sharpness: 1,
  },
  perPhoto: {
    /** The soft model's caption at that sharpness. */
    sharpened: /** @type {Trace | null} */ (null),
  },
};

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

/** @type {(map: number[]) => string} */
function extent(map) {
  if (peakOf(map) < 1.01) return "all cells alike";
  return peakOf(map) > 0.99 * map.length ? "one cell" : phrase("half", { share: halfSize(map) });
}

/**
 * The page cannot tell which caption is true, so it leaves that to the visitor.
 * @type {(state: State) => string}
 */
function remark(state) {
  const [soft, itself] = [softSide(state), trained(state, "soft")];
  if (sharpnessOf(soft) === 1)
    return soft.text === noneSide(state).text ? "Here both write the same caption." : "Which caption fits the photo?";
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
  build(app) {
    /** @type {(state: State) => object | false} */
    function request(state) {
      const [{ model, decoding }, { sharpness }] = [trained(state, "soft"), state];
      return sharpness !== 1 && app.canAsk("sharpen") && { model: model.name, beam: decoding.beam, sharpness };
    }
    app.keepAnswered("sharpened", "Captioning at that sharpness", request, { question: "sharpen", hold: true });
    const scores = scoresOf(app.state, app.data);
    return [
      el(
        "div.screenful",
        el("div.why", side(app, "none", noneSide), side(app, "main", softSide)),
        el("p.why-remark", { "aria-live": "polite" }, remark),
        el("div.why-foot", scores && gains(scores), app.canAsk("sharpen") && sharpnessSlider(app)),
      ),
      el("div.row.spread.under", legend(top, softSide), displayControls(app), credit(app)),
    ];
  },
};

/** @type {(app: App, name: "none" | "main", traceAt: (state: State) => Trace) => HTMLElement} */
function side(app, name, traceAt) {
  const heading = el("h2", (state) => {
    const trace = traceAt(state);
    const [{ title, reads }, model] = [readingOf(trace), modelTitle(state.scene.lineup, trace.model.name)];
    return [el("span", { title: model }, title, trace.variant?.edited && " (edited)"), el("span.note", reads)];
  });
  const pictures = (name === "main" ? [name, "main-second"] : [name]).map((panel, place) => {
    const thing = ofWord(traceAt, (trace, step) => picturedThings(trace, step)[place]);
    const canvas = photoPanel(
      panel,
      MEDIUM,
      (state) => `For ${thing(state).name}: ${extent(thing(state).map)}`,
      (context, state) => paintAttention(context, thing(state).map, top(state), state),
    );
    const label = el("figcaption", (state) => [
      el("b", thing(state).name),
      " ",
      el("span.note", extent(thing(state).map)),
    ]);
    return el("figure", fitted(canvas), label);
  });
  // Every word without attention has the same picture, so there is none to choose.
  const words =
    name === "main"
      ? caption(app, traceAt)
      : el("p.caption", (state) => traceAt(state).words.map((word) => word !== "<end>" && el("span.word", word)));
  return el("section.card", { "data-side": name }, heading, words, el("div.twins", pictures));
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
  /** @type {(trace: Trace) => SlidePanel[]} */
  const panels = (trace) =>
    picturedThings(trace, shownStep(state, trace)).map(({ name, map }, place) => ({
      title: place ? undefined : readingOf(trace).title,
      overPhoto: (context) => paintAttention(context, map, top(state), state),
      lines: [
        `${name}: ${extent(map)}`,
        "",
        ...(place ? [] : [`“${trace.text}”`, readingOf(trace).reads, modelTitle(state.scene.lineup, trace.model.name)]),
      ],
    }));
  const more = sharpness === 1 ? scores && attentionFinding(scores)?.detail : PUSHED;
  return {
    title: "Why attention?",
    subject: sharpness === 1 ? undefined : `sharpness-${sharpness}`,
    panels: sides.flatMap(panels),
    top: top(state),
    note: [...new Set([remark(state), more ?? ""])].join(" "),
  };
}
