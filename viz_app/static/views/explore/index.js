// The first screen: one model's own caption, word by word and then as one picture. The numbers are under Details.

import { TERMS } from "../../core/glossary.js";
import { lessonSteps } from "../../core/lesson.js";
import { sharedTop, traceGrid } from "../../core/maps.js";
import { isExternal, isNone, ownTrace, shownOverview } from "../../core/traces.js";
import { describeTrace, percent } from "../../core/wording.js";
import { aspectOf } from "../../draw/canvas.js";
import { beamChoice, colourChoice, detailsButton, drawingSettings, modelControls } from "../../widgets/controls.js";
import { control, el, rebuilt, synced } from "../../widgets/dom.js";
import { attentionPanel, LARGE, shaped, stage } from "../../widgets/panels.js";
import { caption, filmstrip, overviewButton, transport } from "../../widgets/player.js";
import { alternatives, legend, stepFigures } from "../../widgets/readouts.js";
import { scaleTopOf, singleModelSlide, wordFinding } from "../../widgets/single.js";
import { explained } from "../../widgets/terms.js";
import { colourThing, summaryFinding, summarySlide, thingMaps } from "./summary.js";

const MAP_TERMS = [TERMS.alpha, TERMS.uniform, TERMS.half, TERMS.summary, TERMS.entropy, TERMS.scale];
const MODEL_TERMS = [TERMS.beta, TERMS.probability, TERMS.kinds, TERMS.lambda, TERMS.beam];
const WIDE = 1.7; // times its height
const KEYS = {
  veil: "Clear where the model looks",
  heat: "Bright where the model looks",
  spotlight: "Lit where the model looks",
  photo: "",
};

/**
 * What stands under each word: β, or another model's share of attention on the image.
 * @type {(trace: Trace) => string[] | undefined}
 */
const underWords = (trace) => trace.share?.map(percent) ?? trace.beta?.map((beta) => beta.toFixed(2));

/** @type {(trace: Trace) => Term} */
const underTerm = (trace) => (trace.share ? TERMS.share : TERMS.beta);

const top = scaleTopOf(ownTrace, (state) => state.scene.own);

/**
 * A lesson's step opens those details that it lists. In front of a class, the numbers show only then.
 * @type {(app: App, name: string) => boolean}
 */
function showsDetail(app, name) {
  const { unfolded, lesson, presenting } = app.state;
  if (lesson !== null && lessonSteps(app)[lesson]?.controls?.includes(name)) return true;
  return unfolded && (name === "display" || (lesson === null && !presenting));
}

/** @type {View} */
export const exploreView = {
  name: "explore",
  label: "Explore",
  summarises: true,
  traceAt: ownTrace,
  terms: (state) => (isExternal(ownTrace(state)) ? MAP_TERMS : [...MAP_TERMS, ...MODEL_TERMS]),
  saved: (state) => ({ rows: [ownTrace(state)], top: sharedTop(state.scene.own) }),
  slide(state) {
    if (shownOverview(state)) return summarySlide(state);
    const under = underWords(ownTrace(state));
    return {
      ...singleModelSlide(state, ownTrace(state), state.scene.own, under),
      note: under && `Under each word: ${underTerm(ownTrace(state)).name}. ${underTerm(ownTrace(state)).meaning}`,
    };
  },
  build(app) {
    /** @type {(name: string, build: (external: boolean) => Content) => HTMLElement} */
    const detail = (name, build) =>
      rebuilt(
        el("div.detail"),
        (state) => [showsDetail(app, name), isExternal(ownTrace(state))],
        (shown, external) => shown && build(external),
      );
    // A small share on the image changes what a map means, so it is never folded away.
    /** @type {(state: State) => [Term | false]} */
    const shownUnder = (state) => {
      const trace = ownTrace(state);
      return [Boolean(trace.share || (trace.beta && showsDetail(app, "figures"))) && underTerm(trace)];
    };
    const words = caption(app, ownTrace, {
      decorate(element, trace, step) {
        colourThing(element, trace, step);
        if (trace.share || trace.beta) element.dataset.under = underWords(trace)?.[step];
      },
    });
    const element = stage(
      app,
      attentionPanel(app, { name: "main", size: LARGE, traceAt: ownTrace, top }),
      pictureKey(app),
      words,
      el("div.findings", summaryFinding(), wordFinding(ownTrace)),
      el(
        "div.middle",
        thingMaps(app, top),
        el(
          "div.word-details",
          detail("words", (external) => !external && alternatives(ownTrace)),
          detail("figures", (external) => stepFigures(ownTrace, !external)),
        ),
      ),
      transport(app, ownTrace, overviewButton(app, "Summary", ownTrace)),
      modelControls(app),
      el(
        "div.row.small.about",
        control("display", detailsButton(app)),
        about(),
        rebuilt(el("span.note.under-words"), shownUnder, (term) => term && ["Under each word: ", explained(term)]),
      ),
    );
    shaped(element).classList.add("sat-explore");
    synced(element, (state) => ({
      ".panorama": aspectOf(state.scene) > WIDE,
      "data-shows": shownOverview(state) ?? "word",
    }));
    synced(words, (state) => ({ ".bare": !shownUnder(state)[0] }));
    return [
      element,
      detail("display", (external) => settings(app, external)),
      detail("filmstrip", () => control("filmstrip", filmstrip(app, ownTrace, top))),
    ];
  },
};

/**
 * What the colours mean: in a few words, or under Details as a scale.
 * @type {(app: App) => HTMLElement}
 */
const pictureKey = (app) =>
  rebuilt(
    el("div"),
    (state) => [showsDetail(app, "figures"), isNone(ownTrace(state)), state.colours, shownOverview(state)],
    (detailed, none, colours, overview) => {
      if (overview) return false;
      return detailed ? legend(top) : el("span.note", !none && KEYS[colours]);
    },
  );

/**
 * The model's name. Whatever else bears on the picture is never folded away.
 * @type {() => HTMLElement}
 */
function about() {
  const text = el("span.note", (state) => {
    const trace = ownTrace(state);
    const { rows, columns } = traceGrid(trace);
    const parts = [
      !trace.model.name.includes(trace.label ?? "") && trace.label,
      describeTrace(trace, state.scene.lineup),
      isExternal(trace) && `${rows} × ${columns} cells`,
    ];
    return parts.filter(Boolean).join(" · ");
  });
  return control("about", text);
}

/** @type {(app: App, external: boolean) => HTMLElement} */
function settings(app, external) {
  const beam =
    !external && app.canAsk("scene") && beamChoice("Beam", (state) => ownTrace(state).decoding?.beam, app.setBeam);
  return control("display", el("div.row.small", colourChoice(app), drawingSettings(app, true), beam));
}
