// Soft and hard attention on one sentence, and hard attention's glimpses converging on α.

import { TERMS } from "../../core/glossary.js";
import { histogramOf, mapsOf, totalVariation } from "../../core/maps.js";
import { choiceSetting, flagSetting, wholeSetting } from "../../core/settings.js";
import { isHard, isSoft, sharedTraces, shownStep } from "../../core/traces.js";
import { cellName, describeMap, glimpseOdds, modelTitle } from "../../core/wording.js";
import { subjectStep } from "../../core/words.js";
import { MOST_DOTS, paintGlimpse, paintSamples, paintStep } from "../../draw/attention.js";
import { comparisonPlayer, givenNote, ONE_SENTENCE } from "../../widgets/comparison.js";
import { displayControls, editedMark, modelChoices, setting, slider } from "../../widgets/controls.js";
import { bound, button, card, control, el, fill, formula, rebuilt, synced } from "../../widgets/dom.js";
import { attentionPanel, credit, fitted, MEDIUM, photoPanel } from "../../widgets/panels.js";
import { caption } from "../../widgets/player.js";
import { halfReadout, legend, ownCaption, shownWord } from "../../widgets/readouts.js";
import { explained, figure } from "../../widgets/terms.js";
import { MOST_DRAWS, REWARD, rewardCards, rewardSlide } from "./reward.js";
import { drawsFor, hardSide, softSide, top, unsampled } from "./sides.js";

/** @import { App, Scope, Setting, View } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { Trace } from "../../core/types.js" */

export const SOFT_HARD_STATE = {
  kept: {
    samples: 30,
    /** Whether it shows how the hard model learns, in place of what the two models read. */
    learn: false,
  },
  perPhoto: {
    /** The seed that the hard model samples with, and what it then read. */
    seed: /** @type {number | null} */ (null),
    sampled: /** @type {Trace | null} */ (null),
    /** Which of the word's draws is being rewarded, from 1. */
    draw: 1,
    /** The word's log-probability on reading each single cell, and on reading blends all along. */
    said: /** @type {{by_cell: number[], soft: number} | null} */ (null),
  },
};

const SAMPLE_COUNTS = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000];

/** @type {(trace: Trace, step: number, samples: number) => string} */
function distance(trace, step, samples) {
  const alpha = mapsOf(trace)[step];
  return totalVariation(histogramOf(drawsFor(trace, step, samples), alpha.length), alpha).toFixed(2);
}

/** @type {(trace: Trace, step: number) => string} */
const describeGlimpse = (trace, step) =>
  `It read ${cellName(trace.location?.[step] ?? 0, trace.alpha[0].length)}, ${trace.decoding.seed === null ? "its likeliest cell" : `drawn with seed ${trace.decoding.seed}`} (odds ${glimpseOdds(trace, step)}).`;

const PATH = "The line joins the cells of the earlier words.";
const TITLES = ["Soft: a blend of all cells", "Hard: one cell", "Hard, drawn many times"];

/**
 * The model on the side that `model` does not name.
 * @type {(key: "lastSoft" | "lastHard", kind: "soft" | "hard") => Setting}
 */
const otherSide = (key, kind) => ({
  accepts: { models: true },
  write: (state) =>
    state[key] !== state.model && state.scene.lineup[kind].indexOf(state[key]) > 0 ? state[key] : undefined,
  read: (text) => (text ? { [key]: text } : {}),
});

/** @type {View} */
export const softHardView = {
  name: "soft-hard",
  label: "Soft vs hard",
  state: SOFT_HARD_STATE,
  listsModels: true,
  available: (state) => sharedTraces(state).some(isHard) && sharedTraces(state).some(isSoft),
  traceAt: softSide,
  entering: (state) => (state.step === 0 ? { step: subjectStep(softSide(state)) } : {}),
  settings: {
    soft: otherSide("lastSoft", "soft"),
    hard: otherSide("lastHard", "hard"),
    samples: choiceSetting("samples", SAMPLE_COUNTS),
    learn: flagSetting("learn"),
    draw: wholeSetting("draw", 1, MOST_DRAWS),
    seed: wholeSetting("seed", 0, 2 ** 32 - 1),
  },
  terms: [TERMS.kinds, TERMS.alpha, TERMS.context, TERMS.beta, TERMS.uniform, TERMS.half, TERMS.distance, REWARD],
  // The rewards need a running model, so only their slide can be saved.
  saved: (state) =>
    state.learn && state.source
      ? null
      : {
          rows: [softSide(state), hardSide(state)],
          top: top(state),
          glimpses: true,
          shared: sharedTraces(state).map((trace) => (trace === unsampled(state) ? hardSide(state) : trace)),
        },
  slide(state) {
    if (state.learn && state.source) return rewardSlide(state);
    const [soft, hard, { samples }] = [softSide(state), hardSide(state), state];
    const step = shownStep(state, soft);
    return {
      title: "Soft and hard attention",
      subject: soft.words[step],
      caption: { trace: soft, step },
      panels: [
        {
          title: TITLES[0],
          overPhoto: (context) => paintStep(context, soft, step, top(state), state),
          lines: [describeMap(soft, step), modelTitle(state.scene.lineup, soft.model.name)],
        },
        {
          title: TITLES[1],
          overPhoto: (context) => paintGlimpse(context, hard, step, state, true),
          lines: [describeGlimpse(hard, step), PATH, modelTitle(state.scene.lineup, hard.model.name)],
        },
        {
          title: TITLES[2],
          overPhoto: (context) =>
            paintSamples(context, mapsOf(hard)[step], drawsFor(hard, step, samples), top(state), state),
          lines: [
            `Samples: ${samples.toLocaleString("en")}. Their distance from the hard model’s α is ${distance(hard, step, samples)}.`,
          ],
        },
      ],
      top: top(state),
    };
  },
  build(app, scope) {
    /** @type {(state: State) => [boolean]} */
    const learning = (state) => [state.learn && app.canAsk("what_if")];
    scope.watch(
      (state) => [learning(state)[0] && state.playing],
      (playing) => playing && app.set({ playing: false, step: subjectStep(softSide(app.state)) }),
    );
    const subject = setting(app, scope, "Subject", "learn", [
      [false, "What they read"],
      [true, "How hard learns"],
    ]);
    const parts = rebuilt(app, scope, el("div.screenful"), learning, (inner, learn) => [
      // A word's rewards are a question to the model, so the words neither play nor follow the pointer.
      learn
        ? el("div.row.spread.player", caption(app, inner, softSide, { hover: false }), givenNote(app, inner, softSide))
        : comparisonPlayer(app, inner, softSide),
      el("div.columns.compared", learn ? rewardCards(app, inner) : readingCards(app, inner)),
    ]);
    return [
      parts,
      el(
        "div.row.spread",
        app.canAsk("what_if") && control("learn", el("div.small", subject)),
        legend(scope, top, softSide),
        control("about", el("span.note", ONE_SENTENCE)),
        displayControls(app, scope),
        credit(app, scope),
      ),
    ];
  },
};

/** @type {(app: App, scope: Scope) => HTMLElement[]} */
function readingCards(app, scope) {
  /** @type {(state: State) => object | false} */
  function request(state) {
    const [{ text, model }, { seed }] = [unsampled(state), state];
    return seed !== null && app.canAsk("follow") && { sentence: text, model: model.name, seed };
  }
  app.keepAnswered(scope, "sampled", "Sampling", request, { question: "follow", take: ([trace]) => trace, hold: true });
  const { lambdas, named } = modelChoices(app, scope, "soft", (state) => softSide(state).model.name);
  const soft = card(
    [TITLES[0], editedMark(scope, el("span.note"), softSide), equation("ẑ = β ∑_i α_i a_i")],
    fitted(scope, attentionPanel(app, scope, { name: "soft", size: MEDIUM, traceAt: softSide, top })),
    el(
      "div.result",
      halfReadout(scope, softSide),
      control("model", el("div.row.small", lambdas, named)),
      ownCaption(scope, softSide),
    ),
  );
  return [soft, hardCard(app, scope), samplesCard(app, scope)];
}

/** @param {string} source */
const equation = (source) =>
  control("equations", explained(TERMS.context, [el("span.unseen", "Explain "), formula(source)]));

/** @type {(app: App, scope: Scope) => HTMLElement} */
function hardCard(app, scope) {
  const canvas = photoPanel(app, scope, { name: "hard", size: MEDIUM }, shownWord(hardSide), (context, trace, step) => {
    paintGlimpse(context, trace, step, app.state, true);
    context.canvas.setAttribute("aria-label", describeGlimpse(trace, step));
  });
  const likeliest = button("Most attended", () => app.set({ seed: null }));
  synced(scope, likeliest, (state) => ({ disabled: state.seed === null }));
  return card(
    [TITLES[1], editedMark(scope, el("span.note"), hardSide), equation("ẑ = β a_s")],
    fitted(scope, canvas),
    el(
      "div.result",
      el("p.own", bound(scope, el("span"), shownWord(hardSide), describeGlimpse), " ", el("span.note", PATH)),
      control(
        "sampling",
        el(
          "div.row.small",
          app.canAsk("follow") && [
            button("Sample again", () => app.set({ seed: 1 + Math.floor(Math.random() * 99999) })),
            likeliest,
          ],
          modelChoices(app, scope, "hard", (state) => unsampled(state).model.name).named,
        ),
      ),
      ownCaption(scope, hardSide),
    ),
  );
}

/** @type {(app: App, scope: Scope) => HTMLElement} */
function samplesCard(app, scope) {
  const input = slider(
    scope,
    "Samples",
    (stop) => app.set({ samples: SAMPLE_COUNTS[stop] }),
    ({ samples }) => ({
      max: SAMPLE_COUNTS.length - 1,
      value: SAMPLE_COUNTS.indexOf(samples),
      "aria-valuetext": samples,
    }),
  );
  const [count, gap, note] = [el("b.count"), el("span"), el("p.note")];
  const panel = { name: "histogram", size: MEDIUM, label: "Cells drawn at the hard model’s odds" };
  const canvas = photoPanel(
    app,
    scope,
    panel,
    (state) => [...shownWord(hardSide)(state), state.samples, top(state)],
    (context, trace, step, samples, scaleTop) => {
      paintSamples(context, mapsOf(trace)[step], drawsFor(trace, step, samples), scaleTop, app.state);
      fill(count, samples.toLocaleString("en"));
      fill(gap, distance(trace, step, samples));
      fill(
        note,
        samples > MOST_DOTS
          ? "Counted, the draws approach α. Soft attention uses that average, and draws nothing."
          : "Each dot is one cell, drawn at the odds α. The outline holds half of the odds.",
      );
    },
  );
  return card(
    TITLES[2],
    fitted(scope, canvas),
    el(
      "div.result",
      el("div.transport", el("span.label", "Samples"), control("samples", input), count),
      el("p.own", figure("Distance from its α", gap, TERMS.distance)),
      note,
    ),
  );
}
