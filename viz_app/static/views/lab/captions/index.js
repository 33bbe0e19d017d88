// What else the model might have said: the beam's finished captions, and the search that found them.

import { MAX_BEAM } from "../../../core/app.js";
import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { decimal } from "../../../core/numbers.js";
import { wholeSetting } from "../../../core/settings.js";
import { ownTrace, shownStep, shownWord } from "../../../core/traces.js";
import { paintStep } from "../../../draw/attention.js";
import { ACCENT, drawPhoto, INK, textWidth, writeLine } from "../../../draw/sheet.js";
import { drawPlot } from "../../../widgets/charts.js";
import { beamChoice, displayControls, modelControls } from "../../../widgets/controls.js";
import { control, el, rebuilt, synced } from "../../../widgets/dom.js";
import { LARGE, SMALL, stage, stepPanel } from "../../../widgets/panels.js";
import { caption } from "../../../widgets/player.js";
import { legend } from "../../../widgets/readouts.js";
import { scaleTopOf } from "../../../widgets/single.js";
import { explained } from "../../../widgets/terms.js";
import { nodeAt, searchTree, treePicture } from "./tree.js";

/** @import { BeamSearch } from "../state.js" */

/** @satisfies {Record<string, Term>} */
const OWN_TERMS = {
  score: {
    name: "A caption’s score",
    meaning:
      "The log of the caption’s probability, divided by the square root of its length, so that short captions do not always win. Nearer to 0 is better.",
  },
  tree: {
    name: "The search tree",
    meaning:
      "At each word, the search tries every next word on every caption that it holds, and keeps only the best few. The tree shows those that it kept. A branch is dropped when it no longer ranks among them.",
  },
};

/** @type {(state: State) => number} */
const widthOf = (state) => state.width ?? ownTrace(state).decoding.beam;

/** @type {(state: State) => number} */
const chosenIndex = ({ rank, beam_search }) => Math.min(rank, beam_search?.captions.length ?? 1) - 1;

/** @type {(state: State) => Trace} */
const chosenTrace = (state) => state.beam_search?.captions[chosenIndex(state)] ?? ownTrace(state);

const top = scaleTopOf(chosenTrace, (state) => state.beam_search?.captions ?? [chosenTrace(state)]);

/** @type {View} */
export const captionsView = {
  name: "captions",
  label: "Other captions",
  still: true,
  needs: ["beam_search"],
  traceAt: chosenTrace,
  settings: { rank: wholeSetting("rank", 1, MAX_BEAM), width: wholeSetting("width", 1, MAX_BEAM) },
  terms: [TERMS.beam, OWN_TERMS.score, OWN_TERMS.tree, TERMS.alpha, TERMS.uniform, TERMS.half],
  saved: (state) =>
    state.beam_search && {
      rows: [chosenTrace(state)],
      labels: [`Caption ${chosenIndex(state) + 1} of ${state.beam_search.captions.length}`],
      top: sharedTop(state.beam_search.captions),
      own: [chosenTrace(state)],
      shared: [],
      screen: { view: "explore" },
    },
  slide,
  build(app) {
    app.keepAnswered("beam_search", "Searching", (state) => ({ model: state.model, beam: widthOf(state) }), {
      hold: true,
    });
    /** @type {(name: string, size: number) => HTMLCanvasElement} */
    const map = (name, size) => stepPanel(name, size, shownWord(chosenTrace), top);
    const widths = beamChoice(TERMS.beam.name, widthOf, (width) => app.set({ width, rank: 1 }));
    const side = [
      el("div.row", control("width", widths), modelControls(app)),
      caption(app, chosenTrace),
      captionList(app),
    ];
    /** @type {(state: State) => [number, number]} */
    const shown = (state) => [chosenIndex(state), shownStep(state, chosenTrace(state))];
    return [
      stage(app, map("main", LARGE), legend(top), side),
      control("tree", searchTree(app, explained(OWN_TERMS.tree), map("branch", SMALL), shown)),
      displayControls(app, { scale: true }),
    ];
  },
};

/** @type {(app: App) => HTMLElement} */
function captionList(app) {
  /** @type {(captions: BeamSearch["captions"], index: number) => HTMLElement} */
  function row(captions, index) {
    const { words, text, score, truncated } = captions[index];
    const marked = words
      .filter((word) => word !== "<end>")
      .map((word) => [/^['’]/.test(word) ? "" : " ", captions[0].words.includes(word) ? word : el("b", word)]);
    const element = el(
      "button",
      { onclick: () => app.set({ rank: index + 1, preview: null }) },
      el("span.number", decimal(score)),
      el("span", marked, truncated && " …", text === ownTrace(app.state).text && el("span.note", " (as in Explore)")),
    );
    return synced(element, (state) => ({ "aria-pressed": index === chosenIndex(state) }));
  }
  const list = rebuilt(
    el("div.captions", { role: "group", "aria-label": "Finished captions" }),
    (state) => [state.beam_search],
    (answer) => answer?.captions.map((_, index) => row(answer.captions, index)),
  );
  return el("div", el("h2.subheading", "The finished captions, by ", explained(OWN_TERMS.score, "score")), list);
}

/** @type {View["slide"]} */
function slide(state) {
  const answer = state.beam_search;
  if (!answer) return null;
  const [trace, chosen] = [chosenTrace(state), chosenIndex(state)];
  const step = shownStep(state, trace);
  const tree = treePicture(answer);
  tree.mark(chosen, nodeAt(answer, chosen, step));
  /** @type {(context: Context, width: number, height: number) => unknown} */
  const draw = (context, width, height) => {
    const [upper, left] = [0.56 * height, 0.36 * width];
    drawPhoto(context, state.scene, [0, 0, left - 32, upper], (photo) =>
      paintStep(photo, trace, step, top(state), state),
    );
    const line = Math.min(56, upper / answer.captions.length);
    const lines = answer.captions.map(({ text, score }) => `${decimal(score)}   ${text}`);
    const longest = Math.max(...lines.map((text) => textWidth(context, text, { size: 100 }))) / 100;
    const size = Math.min(32, 0.75 * line, (width - left - 8) / longest);
    for (const [index, text] of lines.entries())
      writeLine(context, text, left, (index + 0.5) * line, { size, colour: index === chosen ? ACCENT : INK });
    context.translate(0, upper + 20);
    return drawPlot(tree.picture)(context, width, height - upper - 20);
  };
  return {
    title: `What else ${trace.model.name} might have said, with a beam of ${widthOf(state)}`,
    subject: `${trace.model.name}-${chosen + 1}-${trace.words[step]}`,
    caption: { trace, step },
    panels: [{ draw }],
    top: top(state),
    note: "Each column holds the words that the search kept. Grey branches were dropped.",
  };
}
