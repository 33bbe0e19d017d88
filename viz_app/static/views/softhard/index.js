// Soft and hard attention on one sentence, and hard attention's glimpses converging on α.

import { TERMS } from "../../core/glossary.js";
import { histogramOf, mapsOf, totalVariation } from "../../core/maps.js";
import { choiceSetting, flagSetting, wholeSetting } from "../../core/settings.js";
import { watch } from "../../core/store.js";
import { isHard, isSoft, sharedTraces, shownStep, shownWord } from "../../core/traces.js";
import { cellName, describeMap, glimpseOdds, modelTitle } from "../../core/wording.js";
import { subjectStep } from "../../core/words.js";
import { MOST_DOTS, paintGlimpse, paintSamples, paintStep } from "../../draw/attention.js";
import { comparisonPlayer, givenNote, ONE_SENTENCE } from "../../widgets/comparison.js";
import { displayControls, editedMark, modelChoices, setting, slider } from "../../widgets/controls.js";
import { button, card, control, el, formula, rebuilt, synced } from "../../widgets/dom.js";
import { attentionPanel, credit, fitted, MEDIUM, photoPanel } from "../../widgets/panels.js";
import { caption } from "../../widgets/player.js";
import { halfReadout, legend, ofWord, ownCaption } from "../../widgets/readouts.js";
import { explained, figure } from "../../widgets/terms.js";
import { MOST_DRAWS, REWARD, rewardCards, rewardSlide } from "./reward.js";
import { drawsFor, hardSide, softSide, top, unsampled } from "./sides.js";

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

/** @type {(state: State) => string} */
function distance(state) {
  const [trace, step] = shownWord(hardSide)(state);
  const alpha = mapsOf(trace)[step];
  return totalVariation(histogramOf(drawsFor(trace, step, state.samples), alpha.length), alpha).toFixed(2);
}

/** @type {(trace: Trace, step: number) => string} */
const describeGlimpse = (trace, step) =>
  `It read ${cellName(trace.location?.[step] ?? 0, trace.alpha[0].length)}, ${trace.decoding.seed === null ? "its likeliest cell" : `drawn with seed ${trace.decoding.seed}`} (odds ${glimpseOdds(trace, step)}).`;

const PATH = "The line joins the cells of the earlier words.";
const TITLES = ["Soft: a blend of all cells", "Hard: one cell", "Hard, drawn many times"];

/** @type {Painter} */
const paintHard = (context, state) => paintGlimpse(context, ...shownWord(hardSide)(state), state, true);

/** @type {Painter} */
function paintDraws(context, state) {
  const [trace, step] = shownWord(hardSide)(state);
  paintSamples(context, mapsOf(trace)[step], drawsFor(trace, step, state.samples), top(state), state);
}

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
          overPhoto: paintHard,
          lines: [describeGlimpse(hard, step), PATH, modelTitle(state.scene.lineup, hard.model.name)],
        },
        {
          title: TITLES[2],
          overPhoto: paintDraws,
          lines: [
            `Samples: ${samples.toLocaleString("en")}. Their distance from the hard model’s α is ${distance(state)}.`,
          ],
        },
      ],
      top: top(state),
    };
  },
  build(app) {
    /** @type {(state: State) => [boolean]} */
    const learning = (state) => [state.learn && app.canAsk("what_if")];
    watch(
      (state) => [learning(state)[0] && state.playing],
      (playing) => playing && app.set({ playing: false, step: subjectStep(softSide(app.state)) }),
    );
    const subject = setting(app, "Subject", "learn", [
      [false, "What they read"],
      [true, "How hard learns"],
    ]);
    const parts = rebuilt(el("div.screenful"), learning, (learn) => [
      // A word's rewards are a question to the model, so the words neither play nor follow the pointer.
      learn
        ? el("div.row.spread.player", caption(app, softSide, { hover: false }), givenNote(app, softSide))
        : comparisonPlayer(app, softSide),
      el("div.columns.compared", learn ? rewardCards(app) : readingCards(app)),
    ]);
    return [
      parts,
      el(
        "div.row.spread",
        app.canAsk("what_if") && control("learn", el("div.small", subject)),
        legend(top, softSide),
        control("about", el("span.note", ONE_SENTENCE)),
        displayControls(app),
        credit(app),
      ),
    ];
  },
};

/** @type {(app: App) => HTMLElement[]} */
function readingCards(app) {
  /** @type {(state: State) => object | false} */
  function request(state) {
    const [{ text, model }, { seed }] = [unsampled(state), state];
    return seed !== null && app.canAsk("follow") && { sentence: text, model: model.name, seed };
  }
  app.keepAnswered("sampled", "Sampling", request, { question: "follow", take: ([trace]) => trace, hold: true });
  const { lambdas, named } = modelChoices(app, "soft", (state) => softSide(state).model.name);
  const soft = card(
    [TITLES[0], el("span.note", editedMark(softSide)), equation("ẑ = β ∑_i α_i a_i")],
    fitted(attentionPanel(app, { name: "soft", size: MEDIUM, traceAt: softSide, top })),
    el(
      "div.result",
      halfReadout(softSide),
      control("model", el("div.row.small", lambdas, named)),
      ownCaption(softSide),
    ),
  );
  return [soft, hardCard(app), samplesCard(app)];
}

/** @param {string} source */
const equation = (source) =>
  control("equations", explained(TERMS.context, [el("span.unseen", "Explain "), formula(source)]));

/** @type {(app: App) => HTMLElement} */
function hardCard(app) {
  const told = ofWord(hardSide, describeGlimpse);
  const canvas = photoPanel("hard", MEDIUM, told, paintHard);
  const likeliest = button("Most attended", () => app.set({ seed: null }));
  synced(likeliest, (state) => ({ disabled: state.seed === null }));
  return card(
    [TITLES[1], el("span.note", editedMark(hardSide)), equation("ẑ = β a_s")],
    fitted(canvas),
    el(
      "div.result",
      el("p.own", el("span", told), " ", el("span.note", PATH)),
      control(
        "sampling",
        el(
          "div.row.small",
          app.canAsk("follow") && [
            button("Sample again", () => app.set({ seed: 1 + Math.floor(Math.random() * 99999) })),
            likeliest,
          ],
          modelChoices(app, "hard", (state) => unsampled(state).model.name).named,
        ),
      ),
      ownCaption(hardSide),
    ),
  );
}

/** @type {(app: App) => HTMLElement} */
function samplesCard(app) {
  const input = slider(
    "Samples",
    (stop) => app.set({ samples: SAMPLE_COUNTS[stop] }),
    ({ samples }) => ({
      max: SAMPLE_COUNTS.length - 1,
      value: SAMPLE_COUNTS.indexOf(samples),
      "aria-valuetext": samples,
    }),
  );
  const canvas = photoPanel("histogram", MEDIUM, "Cells drawn at the hard model’s odds", paintDraws);
  const count = el("b.count", ({ samples }) => samples.toLocaleString("en"));
  const note = el("p.note", ({ samples }) =>
    samples > MOST_DOTS
      ? "Counted, the draws approach α. Soft attention uses that average, and draws nothing."
      : "Each dot is one cell, drawn at the odds α. The outline holds half of the odds.",
  );
  return card(
    TITLES[2],
    fitted(canvas),
    el(
      "div.result",
      el("div.transport", el("span.label", "Samples"), control("samples", input), count),
      el("p.own", figure("Distance from its α", el("span", distance), TERMS.distance)),
      note,
    ),
  );
}
