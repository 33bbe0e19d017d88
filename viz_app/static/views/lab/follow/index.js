// Make the model say any sentence, true or false.

import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { sum } from "../../../core/numbers.js";
import { isExternal, ownTrace, traceOf } from "../../../core/traces.js";
import { percent } from "../../../core/wording.js";
import { isThing, subjectStep } from "../../../core/words.js";
import { displayControls, modelControls } from "../../../widgets/controls.js";
import { button, control, el, synced } from "../../../widgets/dom.js";
import { attentionPanel, LARGE, stage } from "../../../widgets/panels.js";
import { caption, filmstrip, transport } from "../../../widgets/player.js";
import { alternatives, legend, stepFigures } from "../../../widgets/readouts.js";
import { scaleTopOf, singleModelSlide, wordFinding } from "../../../widgets/single.js";
import { explained } from "../../../widgets/terms.js";

const FOLLOW_TERMS = {
  mean: {
    name: "Probability per word",
    meaning:
      "The geometric mean of the words’ probabilities, with the end of the sentence counted as a word. It lets sentences of different lengths be compared.",
  },
  unknown: {
    name: "An unknown word",
    meaning:
      "The model reads every word outside its vocabulary as the same token, <unk>. Its probability is that of any rare word at all, so it says nothing about yours, and the sentence gets no score.",
  },
};

/** @type {(state: State) => Trace[]} */
const followedTraces = (state) => state.followed ?? state.scene.own;
/** @type {(state: State) => Trace} */
const followedTrace = (state) => traceOf(followedTraces(state), state.model);

/** @type {(trace: Trace) => string[]} */
const probabilities = (trace) =>
  trace.log_prob.map((logarithm, step) => (trace.unknown[step] ? "unknown" : percent(Math.exp(logarithm))));

/** @type {(trace: Trace) => string} */
const perWord = (trace) => percent(Math.exp(sum(trace.log_prob) / trace.words.length));

/**
 * The first typed word that the model does not know, since all that follows it is read after <unk>. Failing that, the
 * least likely word, and the least likely name of a thing unless the model would have chosen that name itself.
 * @type {(trace: Trace) => number[]}
 */
function doubtedSteps({ words, unknown, log_prob, alternatives, decoding }) {
  if (decoding.sentence === null) return [];
  if (unknown.includes(true)) return [unknown.indexOf(true)];
  const ranked = [...words.keys()].filter((step) => words[step] !== "<end>").sort((a, b) => log_prob[a] - log_prob[b]);
  const thing = ranked.find((step) => isThing(words[step])) ?? ranked[0];
  return thing === ranked[0] || alternatives[thing][0][0] === words[thing] ? [ranked[0]] : [ranked[0], thing];
}

/** @type {(trace: Trace) => string} */
export function doubt(trace) {
  const steps = doubtedSteps(trace);
  if (trace.unknown[steps[0]]) {
    const unknown = new Set(trace.words.filter((_, at) => trace.unknown[at]));
    return `It does not know “${[...unknown].join("” or “")}”, and reads <unk> there.`;
  }
  const sentences = steps.map((step, index) => {
    const [word, [expected, probability]] = [trace.words[step], trace.alternatives[step][0]];
    const instead =
      expected === word ? "That is still its first choice." : `It expected “${expected}” (${percent(probability)}).`;
    return `Of ${index ? "the things" : "your words"}, it doubts “${word}” most (${probabilities(trace)[step]}). ${instead}`;
  });
  return sentences.join(" ");
}

/** @type {(trace: Trace, own: Trace) => string} */
function score(trace, own) {
  if (trace.decoding.sentence === null) return `${perWord(trace)}. This is the model’s own caption.`;
  if (trace.unknown.includes(true)) return "none, because the model does not know every word.";
  if (own.decoding.sentence !== null) return `${perWord(trace)}.`; // A saved file holds no caption of its own.
  return `${perWord(trace)}, against ${perWord(own)} for its own caption.`;
}

/** @type {(trace: Trace) => number} */
const openingStep = (trace) => doubtedSteps(trace).at(-1) ?? subjectStep(trace);

/** @type {View} */
export const followView = {
  name: "follow",
  label: "Follow",
  needs: ["follow"],
  opensSaved: ({ scene: { own } }) =>
    own[0].screen?.view === "follow" || own.every((trace) => trace.decoding?.sentence),
  available: (state) => !state.scene.own.some(isExternal),
  traceAt: followedTrace,
  entering: (state) => ({ step: openingStep(followedTrace(state)) }),
  terms: [TERMS.probability, ...Object.values(FOLLOW_TERMS), TERMS.alpha, TERMS.uniform, TERMS.beta, TERMS.entropy],
  saved: (state) => ({
    rows: [followedTrace(state)],
    top: sharedTop(followedTraces(state)),
    own: followedTraces(state),
  }),
  slide(state) {
    const trace = followedTrace(state);
    return {
      ...singleModelSlide(state, trace, followedTraces(state), probabilities(trace)),
      note: `Under each word is its probability. ${doubt(trace)} Probability per word: ${score(trace, ownTrace(state))}`,
    };
  },
  build(app) {
    const showOwn = () => app.set({ followed: null, step: subjectStep(ownTrace(app.state)) });
    const ownButton = button("Its caption", showOwn, { title: "Go back to the model’s own caption" });
    const underWords = el("div.under-words", (state) => {
      const [trace, own] = [followedTrace(state), ownTrace(state)];
      const term = trace.unknown.includes(true) ? FOLLOW_TERMS.unknown : FOLLOW_TERMS.mean;
      const scored = ["Under each word is its probability. ", explained(term, "Per word"), `: ${score(trace, own)} `];
      return [el("p.doubt", doubt(trace)), el("p.note", scored, trace !== own && control("sentence", ownButton))];
    });
    const words = caption(app, followedTrace, {
      decorate(element, trace, step) {
        element.dataset.under = probabilities(trace)[step];
        element.classList.toggle("sat-doubted", doubtedSteps(trace).includes(step));
      },
    });
    const top = scaleTopOf(followedTrace, followedTraces);
    return [
      stage(
        app,
        attentionPanel(app, { name: "main", size: LARGE, traceAt: followedTrace, top }),
        legend(top, followedTrace),
        app.canAsk("follow") && sentenceForm(app),
        modelControls(app),
        words,
        underWords,
        transport(app, followedTrace),
        wordFinding(followedTrace),
        alternatives(followedTrace),
        stepFigures(followedTrace),
        displayControls(app, { scale: true }),
      ),
      control("filmstrip", filmstrip(app, followedTrace, top)),
    ];
  },
};

/** @type {(app: App) => HTMLElement} */
function sentenceForm(app) {
  const input = el("input.text", {
    type: "text",
    "aria-label": "Sentence",
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "none",
    enterkeyhint: "go",
    placeholder: `Any caption, true or false (up to ${app.backend.limits.maxWords} words)`,
  });
  synced(input, ({ followed }) => ({ value: followed?.[0].decoding.sentence ?? "" }));
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    app.follow(input.value, (followed) => ({ playing: false, step: openingStep(traceOf(followed, app.state.model)) }));
  }
  const form = el(
    "form.sentence",
    { onsubmit },
    input,
    el("button.button", { type: "submit", "data-primary": true }, "Follow"),
  );
  return control("sentence", form);
}
