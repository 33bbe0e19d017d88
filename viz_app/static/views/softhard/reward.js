// How hard attention learns: one drawn cell, its reward, and the way that moves its odds. It is losses.word_reward.

import { mapsOf } from "../../core/maps.js";
import { gridSide, pinnedStep } from "../../core/traces.js";
import { cellName, modelTitle, percent } from "../../core/wording.js";
import { paintAttention, paintGlimpse } from "../../draw/attention.js";
import { mutePhoto } from "../../draw/canvas.js";
import { cellBox, markCell } from "../../draw/marks.js";
import { SERIES_COLOURS } from "../../draw/palettes.js";
import { button, card, control, el } from "../../widgets/dom.js";
import { fitted, MEDIUM, photoPanel } from "../../widgets/panels.js";
import { wordBars } from "../../widgets/readouts.js";
import { explained } from "../../widgets/terms.js";
import { drawsFor, top, unsampled } from "./sides.js";

export const MOST_DRAWS = 999;
const [UP, DOWN] = [SERIES_COLOURS[5], SERIES_COLOURS[1]];
const LEAST_REWARD = 0.005; // A smaller one prints as 0.00.

/** @type {Term} */
export const REWARD = {
  name: "The reward",
  meaning:
    "Drawing a cell has no gradient, so training tries one and scores it: ln of the word’s probability with that cell, less ln of its probability when the same model reads blends. The drawn cell’s score moves up or down in proportion. A small bonus for spread-out odds keeps it trying others. This rule trained the shipped hard model; the paper’s rewards the whole caption.",
};

const TITLES = ["1. Draw a cell", "2. Did it help?", "3. Move its odds"];
const ARROWS =
  "Arrows show the same for the other likely cells. The odds add up to 1, so what one cell loses the others gain.";

/** @param {State} state */
function trialOf(state) {
  const trace = unsampled(state);
  const step = pinnedStep(state, trace);
  const [map, { cell }] = [mapsOf(trace)[step], drawsFor(trace, step, state.draw)[state.draw - 1]];
  return { trace, step, map, cell, said: state.said };
}

/** @type {(reward: number) => string} */
const signed = (reward) =>
  Math.abs(reward) < LEAST_REWARD ? "0.00" : `${reward > 0 ? "+" : "−"}${Math.abs(reward).toFixed(2)}`;

/**
 * What is written under each picture. The last two wait for the model.
 * @type {(state: State) => {drawn: string, bars?: Ranking, asked?: string, reward?: string, move?: string}}
 */
function tellTrial(state) {
  const { trace, step, map, cell, said } = trialOf(state);
  const odds = percent(map[cell] / map.length);
  const drawn = `It drew ${cellName(cell, gridSide(state))}, whose odds were ${odds}.`;
  if (!said) return { drawn };
  const reward = said.by_cell[cell] - said.soft;
  const way = reward > 0 ? "▲ It helped, so its odds rise" : "▼ It did worse, so its odds fall";
  return {
    drawn,
    asked: `How likely is “${trace.words[step]}” from`,
    bars: [
      ["this cell", Math.exp(said.by_cell[cell])],
      ["the blend", Math.exp(said.soft)],
    ],
    reward: signed(reward),
    move:
      Math.abs(reward) < LEAST_REWARD
        ? `It did as well as the blend, so its odds stay at ${odds}.`
        : `${way} from ${odds}.`,
  };
}

/** @type {Painter[]} */
const PAINTERS = [
  (context, state) => {
    const { map, cell } = trialOf(state);
    paintAttention(context, map, top(state), state);
    markCell(context, cell, gridSide(state));
  },
  (context, state) => {
    const { trace, step, cell } = trialOf(state);
    paintGlimpse(context, { ...trace, location: trace.words.map(() => cell) }, step, state);
  },
  (context, state) => {
    const { map, cell, said } = trialOf(state);
    mutePhoto(context);
    for (const [other, logarithm] of said?.by_cell.entries() ?? [])
      if (said && (map[other] >= 1 || other === cell))
        drawArrow(context, other, gridSide(state), logarithm - said.soft);
    markCell(context, cell, gridSide(state));
  },
];

/** @type {(context: Context, cell: number, side: number, reward: number) => void} */
function drawArrow(context, cell, side, reward) {
  if (Math.abs(reward) < LEAST_REWARD) return;
  const [x, y, width, height] = cellBox(context, cell, side);
  const size = 0.42 * Math.min(width, height) * (0.75 + 0.25 * Math.min(1, Math.abs(reward)));
  const rise = Math.sign(reward) * size;
  const arrow = new Path2D(`M${x + width / 2} ${y + height / 2 - rise}l${size} ${2 * rise}h${-2 * size}z`);
  Object.assign(context, { fillStyle: reward > 0 ? UP : DOWN, strokeStyle: "#000c", lineWidth: size / 3 });
  context.stroke(arrow);
  context.fill(arrow);
}

/** @type {(app: App) => Content} */
export function rewardCards(app) {
  /** @type {(state: State) => object} */
  const pinned = (state) => ({ trace: unsampled(state), step: pinnedStep(state, unsampled(state)) });
  app.keepAnswered("said", "Trying every cell", pinned, { question: "what_if", take: (answer) => answer.said });
  /** @type {(write: (told: ReturnType<typeof tellTrial>) => Content) => HTMLElement} */
  const telling = (write) => el("div.trial", (state) => write(tellTrial(state)));
  const another = button("Draw another", () => app.set({ draw: (app.state.draw % MOST_DRAWS) + 1 }));
  const texts = [
    [telling(({ drawn }) => el("p", drawn)), control("draw", el("div.row.small", another))],
    telling(
      ({ asked, bars, reward }) =>
        bars && [
          el("p", asked),
          wordBars(bars, bars[0][0]),
          el("p.half", explained(REWARD, "Reward"), " ", el("b", reward)),
        ],
    ),
    telling(({ move }) => move && [el("p", el("b", move)), el("p.note", ARROWS)]),
  ];
  return ["odds", "drawn", "rewards"].map((name, index) =>
    card(
      TITLES[index],
      fitted(photoPanel(name, MEDIUM, TITLES[index], PAINTERS[index])),
      el("div.result", texts[index]),
    ),
  );
}

/** @type {(state: State) => Slide | null} */
export function rewardSlide(state) {
  const [{ trace, step }, { drawn, bars, reward, move }] = [trialOf(state), tellTrial(state)];
  if (!move) return null;
  const texts = [
    { lines: [drawn, modelTitle(state.scene.lineup, trace.model.name)] },
    { bars, marked: "this cell", lines: [`Reward ${reward}`] },
    { lines: [move, ARROWS] },
  ];
  return {
    title: "How hard attention learns",
    subject: `reward-${trace.words[step]}`,
    caption: { trace, step },
    panels: texts.map((text, index) => ({ title: TITLES[index], overPhoto: PAINTERS[index], ...text })),
    top: top(state),
    note: `The bars are the probability of “${trace.words[step]}”. The reward is ln of the first less ln of the second.`,
  };
}
