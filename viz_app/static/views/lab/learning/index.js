// Attention as it forms: a slider over the snapshots of one training run, on one sentence.

import { TERMS } from "../../../core/glossary.js";
import { mapsOf, sharedTop } from "../../../core/maps.js";
import { customSetting, wholeNumber } from "../../../core/settings.js";
import { track } from "../../../core/store.js";
import { isExternal, pinnedStep, shownStep, shownWord, traceOf } from "../../../core/traces.js";
import { describeMap } from "../../../core/wording.js";
import { subjectStep } from "../../../core/words.js";
import { paintStep } from "../../../draw/attention.js";
import { paintPhoto } from "../../../draw/canvas.js";
import { SERIES_COLOURS } from "../../../draw/palettes.js";
import { drawPlot, linePlot } from "../../../widgets/charts.js";
import { displayControls, slider } from "../../../widgets/controls.js";
import { button, control, el, every, synced } from "../../../widgets/dom.js";
import { LARGE, stage, stepPanel, THUMBNAIL, wordPainter } from "../../../widgets/panels.js";
import { caption, frame } from "../../../widgets/player.js";
import { halfReadout, legend } from "../../../widgets/readouts.js";
import { scaleTopOf, topFor } from "../../../widgets/single.js";
import { explained } from "../../../widgets/terms.js";
import { LEARNING_VERSION, snapshotTraces, storedAs } from "./snapshots.js";

/** @import { LearningRecord, SnapshotTrace } from "./snapshots.js" */

const SNAPSHOT_MILLISECONDS = 900;
const LAST = 9999;

/** @satisfies {Record<string, Term>} */
const OWN_TERMS = {
  step: {
    name: "Training step",
    meaning:
      "One small change to the decoder’s weights, which makes one batch of captions more likely. Nothing tells it where to look: it looks at things because that helps it to name them. The encoder was trained beforehand, and does not change.",
  },
  loss: {
    name: "Loss",
    meaning:
      "How surprised the model is by a word of a caption that it was not trained on, in nats. It is −ln p, averaged over words, so lower is better. The snapshots are closer together early on, when most changes.",
  },
};

/** @type {(state: State) => SnapshotTrace[] | undefined} */
const tracesOf = (state) =>
  state.learning ? snapshotTraces(state.learning).get(storedAs(state, state.learning)) : undefined;

/** @type {(state: State) => number} */
const shownIndex = ({ snapshot, learning }) => Math.min(snapshot, learning?.snapshots.length ?? 1) - 1;

/**
 * The snapshots follow the finished model's caption, so that stands in for them until the view is built.
 * @type {(state: State) => Trace}
 */
const shownTrace = (state) =>
  tracesOf(state)?.[shownIndex(state)] ?? traceOf(state.scene.own, state.learning?.model.name ?? "");

const top = scaleTopOf(shownTrace, (state) => tracesOf(state) ?? [shownTrace(state)]);

/** @type {(step: number) => string} */
const printStep = (step) => step.toLocaleString("en");

/**
 * Snapshots are taken on a log scale of steps, and are drawn evenly spaced, as they are on the slider.
 * @type {(record: LearningRecord, marked: number, size: [number, number]) => SVGElement}
 */
function lossCurve({ snapshots }, marked, size) {
  const series = [
    { colour: SERIES_COLOURS[1], points: [{ value: snapshots[marked].loss, at: marked }], radius: 6 },
    { colour: SERIES_COLOURS[0], points: snapshots.map(({ loss }) => ({ value: loss })) },
  ];
  const steps = snapshots.map(({ step }) => printStep(step));
  return linePlot("The loss", "training step, on a log scale", steps, series, [], size);
}

/** @type {(record: LearningRecord, index: number) => string} */
function stageOfTraining({ snapshots, model, kept }, index) {
  const last = snapshots.length - 1;
  if (snapshots[index].step === 0) return "random weights";
  if (index < last) return `of ${printStep(snapshots[last].step)}`;
  return kept.epoch < kept.of ? `the end; ${model.name} is from epoch ${kept.epoch} of ${kept.of}` : "the end";
}

/** @type {View} */
export const learningView = {
  name: "learning",
  label: "Learning",
  still: true,
  available: (state, { lab }) =>
    lab?.learning?.version === LEARNING_VERSION &&
    !state.scene.own.some(isExternal) &&
    (state.scene.own[0].screen?.view !== "learning" || storedAs(state, lab.learning) !== null),
  traceAt: shownTrace,
  entering: (state) => ({ step: subjectStep(shownTrace(state)), playing: false, replaying: false }),
  settings: {
    snapshot: customSetting("snapshot", (text) => (text === "last" ? LAST : wholeNumber(text, 1, LAST)), String, {
      choices: ["last"],
      least: 1,
      most: LAST,
    }),
  },
  terms: [OWN_TERMS.step, OWN_TERMS.loss, TERMS.alpha, TERMS.uniform, TERMS.half],
  saved(state) {
    const traces = tracesOf(state);
    const record = state.learning;
    if (!traces || !record) return null;
    const id = storedAs(state, record) ?? "";
    const { own, ...trace } = traces[shownIndex(state)];
    return {
      rows: [trace],
      top: sharedTop(traces),
      labels: [`After ${printStep(record.snapshots[shownIndex(state)].step)} training steps`],
      own: [trace],
      shared: [],
      lab: { learning: { ...record, examples: { [id]: record.examples[id] } } },
    };
  },
  slide,
  build(app) {
    /** @type {LearningRecord} */
    const record = app.data.lab?.learning;
    app.set({ learning: record });
    const [snapshots, invitation] = [el("div.result", snapshotStage(app, record)), photoChoice(app, record)];
    synced(snapshots, (state) => ({ hidden: !tracesOf(state) }));
    synced(invitation, (state) => ({ hidden: Boolean(tracesOf(state)) }));
    return [snapshots, invitation];
  },
};

/** @type {(app: App, record: LearningRecord) => HTMLElement} */
function photoChoice(app, record) {
  const examples = (app.data.examples ?? []).filter(({ id }) => id in record.examples);
  return el(
    "div.invitation",
    el("p", `Watch ${record.model.name} learn where to look. Its maps during training are stored for these photos:`),
    el(
      "div.row",
      examples.map(({ id, title }) => button(title, () => app.showExample(id))),
    ),
  );
}

/** @type {(app: App, record: LearningRecord) => Content} */
function snapshotStage(app, record) {
  const canvas = stepPanel("main", LARGE, shownWord(shownTrace), top);
  const own = el("p.babble", (state) => [
    el("span.note", "Left to itself, it says: "),
    tracesOf(state)?.[shownIndex(state)].own,
  ]);
  const curve = el("div.curve", (state) => [
    el("p.figure", explained(OWN_TERMS.loss), " ", el("b", record.snapshots[shownIndex(state)].loss.toFixed(2))),
    lossCurve(record, shownIndex(state), [440, 100]),
  ]);
  return [
    stage(
      app,
      canvas,
      legend(top, shownTrace),
      trainingSlider(app, record),
      el("div", el("h2.subheading", `It is made to say ${record.model.name}’s caption:`), caption(app, shownTrace)),
      halfReadout(shownTrace),
      own,
      control("curve", curve),
    ),
    control("snapshots", snapshotStrip(app, record)),
    displayControls(app, { scale: true }),
  ];
}

/** @type {(app: App, index: number) => void} */
const chooseSnapshot = (app, index) => app.set({ snapshot: index + 1, replaying: false });

/** @type {(app: App, record: LearningRecord) => HTMLElement} */
function trainingSlider(app, record) {
  const last = record.snapshots.length - 1;
  /** @type {(state: State) => string} */
  const stepAt = (state) => printStep(record.snapshots[shownIndex(state)].step);
  const input = slider(
    "Training step",
    (index) => chooseSnapshot(app, index),
    (state) => ({ max: last, value: shownIndex(state), "aria-valuetext": `Step ${stepAt(state)}` }),
  );
  const toggle = () => {
    const { replaying, snapshot } = app.state;
    app.set({ replaying: !replaying, snapshot: shownIndex(app.state) === last ? 1 : snapshot });
  };
  const play = button(({ replaying }) => (replaying ? "Pause" : "Play training"), toggle, { "data-primary": true });
  const place = [el("b", stepAt), " ", el("span.note", (state) => stageOfTraining(record, shownIndex(state)))];
  const advance = () => app.set({ snapshot: app.state.snapshot + 1, replaying: app.state.snapshot < last });
  track(({ replaying }) => replaying && every(SNAPSHOT_MILLISECONDS, advance));
  return el("div.training", el("p", explained(OWN_TERMS.step), " ", place), el("div.transport", play, input));
}

/**
 * The chosen word's map at every snapshot.
 * @type {(app: App, record: LearningRecord) => HTMLElement}
 */
function snapshotStrip(app, { snapshots }) {
  const frames = snapshots.map(({ step }, index) => {
    const canvas = el("canvas.photo", { "aria-hidden": "true" });
    // A dozen maps are too slow to redraw for each word that the pointer crosses, so the strip shows the pinned one.
    track((state) => {
      const [traces, context] = [tracesOf(state), paintPhoto(canvas, state.scene, THUMBNAIL)];
      if (!traces) return;
      const [trace, word] = [traces[index], pinnedStep(state, traces[index])];
      paintStep(context, trace, word, topFor(state, traces, mapsOf(trace)[word]), state);
    });
    const element = frame(printStep(step), { tabindex: -1, onclick: () => chooseSnapshot(app, index) }, canvas);
    return synced(element, (state) => ({ "aria-current": index === shownIndex(state) }));
  });
  return el("div.filmstrip", { role: "group", tabindex: 0, "aria-label": "One map per snapshot" }, frames);
}

/** @type {View["slide"]} */
function slide(state) {
  const [record, index] = [state.learning, shownIndex(state)];
  const trace = tracesOf(state)?.[index];
  if (!record || !trace) return null;
  const [step, { step: updates, loss }] = [shownStep(state, trace), record.snapshots[index]];
  return {
    title: `Where ${record.model.name} looks for “${trace.words[step]}” after ${printStep(updates)} training steps`,
    subject: `step-${updates}-${trace.words[step]}`,
    caption: { trace, step },
    panels: [
      { weight: 1.2, overPhoto: wordPainter(shownWord(shownTrace), top), lines: [describeMap(trace, step)] },
      {
        draw: drawPlot(lossCurve(record, index, [400, 240])),
        lines: [`The loss is ${loss.toFixed(2)} nats a word.`, `Left to itself, it says: ${trace.own}`],
      },
    ],
    top: top(state),
  };
}
