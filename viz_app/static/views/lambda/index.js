// One panel per value of λ, on one sentence: the whole caption's attention, and then each word's.

import { TERMS } from "../../core/glossary.js";
import { excessPenalty, mapsOf, sharedTop } from "../../core/maps.js";
import { textSetting } from "../../core/settings.js";
import { sharedTraces, shownStep, traceOf, tracesNamed } from "../../core/traces.js";
import { describeHalf, halfSize, modelTitle } from "../../core/wording.js";
import { subjectStep } from "../../core/words.js";
import { paintStep } from "../../draw/attention.js";
import { paintSummed, SUMMED_PALETTE, unreadShare } from "../../draw/coverage.js";
import { comparisonPlayer, followFirstPanel, ownCaptionLines } from "../../widgets/comparison.js";
import { choice, displayControls, field, sentenceNote, setting } from "../../widgets/controls.js";
import { bound, card, control, el, formula, rebuilt } from "../../widgets/dom.js";
import { attentionPanel, credit, MEDIUM, photoPanel } from "../../widgets/panels.js";
import { pin } from "../../widgets/player.js";
import { legend, ownCaption, ramp, shownWord } from "../../widgets/readouts.js";
import { explained, figure } from "../../widgets/terms.js";
import { LAMBDA_STATE } from "./state.js";

/** @import { App, Scope, Setting, Term, View } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { Trace } from "../../core/types.js" */

const PENALTY = "The penalty asks every cell to get the same attention over a whole caption.";

/** @type {Term} */
const UNREAD = {
  name: "Left unread",
  meaning:
    "Each cell’s attention is added up over the whole caption. A cell is unread, and is covered in indigo, if it got less than a quarter of an even share. One with an even share or more keeps its own colours. The encoder still saw every cell, so the model may know a little of those that it left unread.",
};

/** @type {(state: State) => {name: string, models: string[]} | undefined} */
const sweepOf = ({ scene: { lineup }, sweep }) => lineup.sweeps.find(({ name }) => name === sweep) ?? lineup.sweeps[0];
/** @type {(state: State) => Trace[]} */
const allTraces = (state) => state.sweepTraces ?? sharedTraces(state);
/** @type {(state: State) => Trace[]} */
const lambdaTraces = (state) => tracesNamed(allTraces(state), sweepOf(state)?.models ?? []);
/** @type {(state: State) => Trace} */
const firstTrace = (state) => lambdaTraces(state)[0];
/** @type {(state: State) => number} */
const top = (state) => sharedTop(lambdaTraces(state));
/** @type {(trace: Trace) => string} */
const unread = (trace) => `${Math.round(100 * unreadShare(trace))}%`;

/** @type {Setting} */
const LEADING_MAPS = {
  accepts: { choices: ["summed", "words"] },
  write: ({ summed }) => (summed ? "summed" : "words"),
  read: (text) => ({ summed: text !== "words" }),
};

/** @type {View} */
export const lambdaView = {
  name: "lambda",
  label: "Compare λ",
  state: LAMBDA_STATE,
  listsModels: true,
  available: (state) => lambdaTraces(state).length > 1,
  traceAt: firstTrace,
  entering: (state, screen) => ({
    ...(state.step === 0 && { step: subjectStep(firstTrace(state)) }),
    // A link that names a word, and not the maps, is a link to that word's maps.
    ...(screen?.view && { summed: (screen.word ?? "all") === "all" }),
  }),
  settings: { maps: LEADING_MAPS, sweep: textSetting("sweep") },
  terms: [TERMS.lambda, UNREAD, TERMS.alpha, TERMS.uniform, TERMS.half, TERMS.floor],
  saved: (state) => ({ rows: lambdaTraces(state), top: top(state), coverage: true, shared: allTraces(state) }),
  slide,
  build(app, scope) {
    followFirstPanel(app, scope, "sweepTraces", (state) => sweepOf(state)?.models[0] ?? "");
    const columns = rebuilt(
      app,
      scope,
      el("div.columns.compared.lambdas"),
      (state) => [sweepOf(state)?.name],
      (inner) => lambdaTraces(app.state).map(({ model }) => modelCard(app, inner, model.name)),
    );
    const maps = setting(app, scope, "Maps", "summed", [
      [true, "Whole caption"],
      [false, "Word by word"],
    ]);
    const player = comparisonPlayer(app, scope, firstTrace, {
      choose(step) {
        pin(app, step);
        app.set({ summed: false });
      },
    });
    player.prepend(control("maps", maps));
    const summedLegend = el(
      "div.legend",
      el("span.scale", explained(UNREAD, "unread"), ramp(SUMMED_PALETTE), "an even share, over all words"),
    );
    const wordLegend = legend(scope, top);
    trailing(scope, summedLegend, wordLegend);
    return [
      sweepChoice(app, scope),
      player,
      columns,
      el("div.row.spread", summedLegend, wordLegend, displayControls(app, scope), credit(app, scope)),
      control(
        "about",
        el(
          "div.explanation",
          formula('"loss" = − "log " p(y ∣ a) + λ ∑_i {(1 − ∑_t α_{ti})}^2'),
          el(
            "p",
            explained(TERMS.lambda, "The weight λ"),
            ` sets the penalty’s strength. ${PENALTY} `,
            sentenceNote(app, scope),
          ),
        ),
      ),
    ];
  },
};

/**
 * Marks the part that does not lead. A lesson step shows it only if it lists "coverage".
 * @type {(scope: Scope, summed: HTMLElement, word: HTMLElement) => void}
 */
const trailing = (scope, summed, word) =>
  scope.watch(
    (state) => [state.summed],
    (leads) => {
      delete (leads ? summed : word).dataset.control;
      control("coverage", leads ? word : summed);
    },
  );

/** @type {(app: App, scope: Scope) => HTMLElement | false} */
function sweepChoice(app, scope) {
  const options = app.state.scene.lineup.sweeps.map(({ name }) => ({ label: name, value: name }));
  /** @type {(state: State) => string} */
  const chosen = (state) => sweepOf(state)?.name ?? "";
  return (
    options.length > 1 &&
    control(
      "model",
      el(
        "div.small",
        field(
          "Sweep",
          choice(scope, "Sweep", options, chosen, (sweep) => app.set({ sweep })),
        ),
      ),
    )
  );
}

/** @type {(app: App, scope: Scope, name: string) => HTMLElement} */
function modelCard(app, scope, name) {
  /** @type {(state: State) => Trace} */
  const traceAt = (state) => traceOf(allTraces(state), name);
  /** @type {(state: State) => [Trace]} */
  const whole = (state) => [traceAt(state)];
  const label = `Attention of ${name}, summed over the caption`;
  const summed = el(
    "figure",
    { onclick: () => app.set({ summed: true }) },
    photoPanel(app, scope, { name: `coverage-${name}`, size: MEDIUM, label }, whole, paintSummed),
    bound(
      scope,
      el("figcaption.half"),
      (state) => [traceAt(state), state.unfolded],
      (trace, unfolded) => [
        el("span", el("b", unread(trace)), " left unread"),
        unfolded &&
          el("span.note", figure("penalty", excessPenalty(trace, trace.words.length - 1).toFixed(3), TERMS.floor)),
      ],
    ),
  );
  const word = el(
    "figure",
    { onclick: () => app.set({ summed: false }) },
    attentionPanel(app, scope, { name, size: MEDIUM, traceAt, top }),
    bound(scope, el("figcaption.half"), shownWord(traceAt), (trace, step) =>
      el("span", `“${trace.words[step]}”: half in `, el("b", halfSize(mapsOf(trace)[step])), " of the cells"),
    ),
  );
  trailing(scope, summed, word);
  return card([app.state.scene.lineup.labels[name], el("span.note", name)], summed, word, ownCaption(scope, traceAt));
}

/** @type {View["slide"]} */
function slide(state) {
  const { summed, scene } = state;
  const [traces, trace] = [lambdaTraces(state), firstTrace(state)];
  const step = shownStep(state, trace);
  return {
    title: `What the penalty’s weight λ does to ${summed ? "a whole caption’s" : "a word’s"} attention`,
    subject: summed ? "summed" : trace.words[step],
    caption: { trace, step: summed ? -1 : step },
    panels: traces.map((each) => ({
      title: modelTitle(scene.lineup, each.model.name),
      overPhoto: (context) => (summed ? paintSummed(context, each) : paintStep(context, each, step, top(state), state)),
      lines: [
        ...(summed ? [] : [`${describeHalf(mapsOf(each)[step])}.`]),
        `The caption leaves ${unread(each)} unread.`,
        "",
        ...ownCaptionLines(state, each),
      ],
    })),
    top: summed ? undefined : top(state),
    note: `${PENALTY} A cell is unread${summed ? ", and indigo," : ""} if it got less than a quarter of an even share.`,
  };
}
