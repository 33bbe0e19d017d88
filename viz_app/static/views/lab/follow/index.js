// Make the model say any sentence, true or false.

import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { sum } from "../../../core/numbers.js";
import { isExternal, ownTrace, traceOf } from "../../../core/traces.js";
import { percent } from "../../../core/wording.js";
import { subjectStep } from "../../../core/words.js";
import { bound, button, control, el } from "../../../widgets/dom.js";
import { singleModelSlide, singleModelView } from "../../../widgets/single.js";
import { explained } from "../../../widgets/terms.js";

/** @import { App, Scope, View } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */
/** @import { Trace } from "../../../core/types.js" */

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
 * The first typed word that the model does not know, since all that follows it is read after <unk>. Failing that,
 * the least likely.
 * @type {(trace: Trace) => number | undefined}
 */
function doubtedStep({ words, unknown, log_prob, decoding }) {
  if (decoding.sentence === null) return undefined;
  if (unknown.includes(true)) return unknown.indexOf(true);
  return [...words.keys()].filter((step) => words[step] !== "<end>").sort((a, b) => log_prob[a] - log_prob[b])[0];
}

/** @type {(trace: Trace) => string} */
function doubt(trace) {
  const step = doubtedStep(trace);
  if (step === undefined) return "";
  if (trace.unknown[step]) {
    const strangers = new Set(trace.words.filter((_, at) => trace.unknown[at]));
    return `It does not know “${[...strangers].join("” or “")}”, and reads <unk> there.`;
  }
  const [word, [expected, probability]] = [trace.words[step], trace.alternatives[step][0]];
  const instead =
    expected === word ? "That is still its first choice." : `It expected “${expected}” (${percent(probability)}).`;
  return `Of your words, it doubts “${word}” most (${probabilities(trace)[step]}). ${instead}`;
}

/** @type {(trace: Trace, own: Trace) => string} */
function score(trace, own) {
  if (trace.decoding.sentence === null) return `${perWord(trace)}. This is the model’s own caption.`;
  if (trace.unknown.includes(true)) return "none, because the model does not know every word.";
  if (own.decoding.sentence !== null) return `${perWord(trace)}.`; // A saved file holds no caption of its own.
  return `${perWord(trace)}, against ${perWord(own)} for its own caption.`;
}

/** @type {(trace: Trace) => number} */
const openingStep = (trace) => doubtedStep(trace) ?? subjectStep(trace);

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
    under: probabilities(followedTrace(state)),
  }),
  slide(state) {
    const trace = followedTrace(state);
    return {
      ...singleModelSlide(state, trace, followedTraces(state), probabilities(trace)),
      note: `Under each word is its probability. ${doubt(trace)} Probability per word: ${score(trace, ownTrace(state))}`,
    };
  },
  build(app, scope) {
    const underWords = bound(
      scope,
      el("div.under-words"),
      (state) => [followedTrace(state), ownTrace(state)],
      (trace, own) => [
        el("p.doubt", doubt(trace)),
        el(
          "p.note",
          "Under each word is its probability. ",
          explained(trace.unknown.includes(true) ? FOLLOW_TERMS.unknown : FOLLOW_TERMS.mean, "Per word"),
          `: ${score(trace, own)}`,
        ),
      ],
    );
    return singleModelView(app, scope, {
      traceAt: followedTrace,
      peers: followedTraces,
      above: app.canAsk("follow") && sentenceForm(app, scope),
      underWords,
      decorate(element, trace, step) {
        element.dataset.under = probabilities(trace)[step];
        element.classList.toggle("sat-doubted", step === doubtedStep(trace));
      },
    });
  },
};

/** @type {(app: App, scope: Scope) => HTMLElement} */
function sentenceForm(app, scope) {
  const input = el("input", {
    type: "text",
    "aria-label": "Sentence",
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "none",
    enterkeyhint: "go",
    placeholder: `Any caption, true or false (up to ${app.backend.limits.maxWords} words)`,
  });
  const own = button("Its caption", () => app.set({ followed: null, step: subjectStep(ownTrace(app.state)) }), {
    title: "Go back to the model’s own caption",
  });
  scope.watch(
    (state) => [state.followed],
    (followed) => {
      input.value = followed?.[0].decoding.sentence ?? "";
      own.hidden = !followed;
    },
  );
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    app.follow(input.value, (followed) => ({ playing: false, step: openingStep(traceOf(followed, app.state.model)) }));
  }
  const form = el("form.sentence", { onsubmit }, input, el("button.button", { "data-primary": true }, "Follow"), own);
  return control("sentence", form);
}
