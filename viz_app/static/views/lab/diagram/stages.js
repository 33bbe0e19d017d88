// One decoding step's values, and each stage's equation, meaning and numbers for the cell being followed.

import { TERMS } from "../../../core/glossary.js";
import { sharedTop } from "../../../core/maps.js";
import { decimal, remembered, sum } from "../../../core/numbers.js";
import { gridSide, isNone, ownTrace, shownStep } from "../../../core/traces.js";
import { cellName, percent, times } from "../../../core/wording.js";
import { followedCell } from "../cells.js";

/** @import { OpenedCaption } from "../state.js" */
/** @import { Tint } from "./pen.js" */
/** @import { Stage } from "./plans.js" */

/** @typedef {ReturnType<typeof stepValues>} StepValues */

/**
 * The number that has a strip's strongest colour. Vectors that are added to each other share one.
 * @type {(opened: OpenedCaption) => {key: number, value: number}}
 */
const limitsOf = remembered(({ keys, values }) => {
  /** @type {(numbers: number[]) => number} */
  const limit = (numbers) => 1.5 * Math.sqrt(sum(numbers.map((number) => number ** 2)) / numbers.length) || 1;
  return { key: limit(keys.flat()), value: limit(values.flat()) };
});

/**
 * The trace has α, β and the words, so those show at once. The vectors are absent until the model has answered.
 * @param {State} state
 */
export function stepValues(state) {
  const trace = ownTrace(state);
  const [step, cell, side] = [shownStep(state, trace), followedCell(state), gridSide(state)];
  const { opened } = state;
  const alpha = trace.alpha[step].flat()[cell];
  return {
    state,
    trace,
    step,
    cell,
    side,
    alpha,
    /** How much of this cell's value goes into the context. */
    share: trace.location ? Number(trace.location[step] === cell) : alpha,
    previous: step === 0 ? "<start>" : trace.words[step - 1],
    top: sharedTop(state.scene.own),
    opened,
    inside: opened?.steps[step],
    limits: opened ? limitsOf(opened) : { key: 1, value: 1 },
  };
}

/**
 * @typedef {object} Details
 * @property {string} title
 * @property {string[]} equations as `formula` takes them
 * @property {string} meaning
 * @property {[label: string, value: string, term?: Term][]} figures
 * @property {{label: string, numbers: number[], size: number, limit: number, tint: Tint}[]} vectors
 */

/** @satisfies {Record<string, Term>} */
export const DIAGRAM_TERMS = {
  value: {
    name: "a, a value",
    meaning: "The encoder’s vector for one cell, which the paper calls an annotation. It is what attention hands on.",
  },
  key: {
    name: "k, a key",
    meaning: "A shorter vector made from a cell’s value. It is compared with the query to give the cell’s score.",
  },
  query: {
    name: "q, the query",
    meaning: "What the model is looking for now. It is made from the LSTM’s last state, so it changes with every word.",
  },
  score: {
    name: "e, a score",
    meaning:
      "How well a cell’s key suits the query. Only the differences between scores matter, so their map runs from white at the lowest to indigo at the highest.",
  },
  state: {
    name: "h and c, the state",
    meaning:
      "The LSTM is the network that remembers the sentence so far. c is its memory, and h is the part of it that the rest of the model reads.",
  },
  strips: {
    name: "The strips",
    meaning:
      "A strip shows the first numbers of a vector. Colour is positive, white is zero and grey is negative. Each sheet in a pile shows one number of every cell’s vector.",
  },
};

export const UNSCORED =
  "This model has no attention. Its query and keys play no part: every cell scores 0, so every word reads the same average.";

/** @type {(values: StepValues) => Record<string, Details["vectors"]>} */
function vectorsOf({ trace, opened, inside, limits, cell }) {
  if (!opened || !inside) return {};
  /** @type {(kind: "key" | "value" | "hidden", tint: Tint, limit: number) => (label: string, numbers: number[]) => Details["vectors"][number]} */
  const like = (kind, tint, limit) => (label, numbers) => ({ label, numbers, size: opened.sizes[kind], limit, tint });
  const [asValue, asState] = [like("value", "value", limits.value), like("hidden", "plain", 1)];
  const value = asValue("a_i", opened.values[cell]);
  const key = like("key", "key", limits.key)("k_i", opened.keys[cell]);
  const glimpse = asValue("φ", inside.glimpse);
  return {
    encoder: [value],
    vectors: [value, key],
    scores: isNone(trace) ? [] : [key, like("key", "query", limits.key)("q", inside.query)],
    context: [value, glimpse],
    gate: [glimpse, asValue("ẑ", inside.context)],
    lstm: [
      ...[..."ifog"].map((name, index) => asState(name, inside.gates[index])),
      like("hidden", "plain", 2)("c_t", inside.memory),
      asState("h_t", inside.hidden),
    ],
  };
}

/**
 * A cell's exp(e − m) and the sum of all, which are α and 1 over the highest α. They get as many digits as it takes
 * for the printed fraction to give the printed weight.
 * @type {(alpha: number, highest: number) => string[]}
 */
export function workedSoftmax(alpha, highest) {
  const tries = [3, 4, 5, 6].map((digits) =>
    [alpha / highest, 1 / highest].map((number) => number.toLocaleString("en", { maximumSignificantDigits: digits })),
  );
  return tries.find(([power, total]) => percent(Number(power) / Number(total)) === percent(alpha)) ?? tries[0];
}

/** @type {Record<Stage, (values: StepValues) => Omit<Details, "vectors">>} */
const DESCRIPTIONS = {
  photo: ({ side, cell }) => ({
    title: "Cut the photo into cells",
    equations: [`i = 1, …, ${side * side}`],
    meaning: `The photo is squeezed to a square and cut into ${side} × ${side} cells. Attention chooses among these, not among pixels or objects.`,
    figures: [["the yellow cell is at", cellName(cell, side)]],
  }),
  encoder: ({ side, trace }) => ({
    title: "Describe every cell",
    equations: [`a_1, …, a_{${side * side}} = "encoder"("photo")`],
    meaning:
      "A network that was trained beforehand, and never on these captions, gives each cell a vector. It reads beyond the cell, so each vector also knows of other parts of the photo.",
    figures: [["encoder", trace.model.encoder]],
  }),
  vectors: ({ trace }) => ({
    title: "Give each cell a value and a key",
    equations: ["k_i = W_a a_i"],
    meaning: isNone(trace)
      ? UNSCORED
      : "The value is what a cell has to tell, and the key is what it is found by. Both are made once, and stay the same for every word.",
    figures: [],
  }),
  scores({ trace, inside, cell }) {
    if (isNone(trace))
      return { title: "Score every cell the same", equations: ["e_i = 0"], meaning: UNSCORED, figures: [] };
    const dot = trace.variant?.score === "dot";
    const sharpness = trace.decoding.sharpness ?? 1;
    const factor = sharpness === 1 ? "" : `${sharpness} × `;
    return {
      title: "Score each key against the query",
      equations: ["q = W_h h_{t−1}", `e_i = ${factor}${dot ? "{q · k_i}÷{√A}" : 'v^⊤ "tanh"(k_i + q)'}`],
      meaning: `The query says what the model wants to see next. It is made before the word is chosen. ${dot ? "As in a Transformer, key and query are multiplied." : "Here key and query are added, where a Transformer multiplies them."}`,
      figures: inside
        ? [
            ["this cell’s e", decimal(inside.scores[cell]), DIAGRAM_TERMS.score],
            ["highest", decimal(Math.max(...inside.scores))],
            ["lowest", decimal(Math.min(...inside.scores))],
          ]
        : [],
    };
  },
  softmax({ trace, step, alpha, side }) {
    const [power, total] = workedSoftmax(alpha, Math.max(...trace.alpha[step].flat()));
    return {
      title: "Turn the scores into weights",
      equations: [`α_i = {"exp "(e_i − m)}÷{∑_j "exp "(e_j − m)} = {"${power}"}÷{"${total}"}`],
      meaning: `The ${side * side} weights add up to 1, so one cell gains only what the others lose. Taking off m, the highest score, changes no weight and keeps the numbers small.`,
      figures: [
        ["this cell’s α", percent(alpha), TERMS.alpha],
        ["which is", `${times(alpha * side * side)} uniform`],
      ],
    };
  },
  context: ({ trace, step, side, share }) =>
    trace.location
      ? {
          title: "Read one cell",
          equations: ["φ = a_s"],
          meaning: `Hard attention takes the value of one cell, s. In training, s is drawn at the odds α. Here it is ${trace.decoding.seed === null ? "the likeliest cell" : "drawn too"}.`,
          figures: [["s is", cellName(trace.location[step], side)]],
        }
      : {
          title: "Blend the values",
          equations: ["φ = ∑_i α_i a_i"],
          meaning: isNone(trace)
            ? "Without attention the weights are even, so this is the plain average of the values, the same for every word."
            : "Soft attention adds up all the values, each times its weight. This one vector is what the model reads of the photo for this word.",
          figures: [["this cell’s part", percent(share)]],
        },
  gate: ({ trace, step }) => ({
    title: "Decide how much to let in",
    equations: ["β = σ(f_β(h_{t−1}))", "ẑ = β φ"],
    meaning:
      "One number between 0 and 1 scales the whole context. With it, the model can lean on the photo for one word and on the sentence for another.",
    figures: [
      ["β", decimal(trace.beta[step]), TERMS.beta],
      ["in this caption, from", `${decimal(Math.min(...trace.beta))} to ${decimal(Math.max(...trace.beta))}`],
    ],
  }),
  lstm: ({ trace, step, previous }) => ({
    title: "Remember the sentence so far",
    equations: ["c_t = f ⊙ c_{t−1} + i ⊙ g", 'h_t = o ⊙ "tanh " c_t'],
    meaning: `From ẑ, the last h and “${previous}”, the LSTM sets what to keep (f), what to write (i, g) and what to show (o). ${step === 0 ? "Its first state is made from the mean of all the values." : isNone(trace) ? "" : "The new h makes the next query, which closes the loop."}`,
    figures: [],
  }),
  word: ({ trace, step }) => ({
    title: "Choose the word",
    equations: ['p ∝ "exp " L_o(L_y E y_{t−1} + L_h h_t + L_z ẑ)'],
    meaning:
      "The previous word y, the new state and the context give every word a probability. The search picks one, and it goes round the loop as the next y.",
    figures: [[`p of “${trace.words[step]}”`, percent(Math.exp(trace.log_prob[step])), TERMS.probability]],
  }),
};

/** @type {(stage: Stage, values: StepValues) => Details} */
export const detailsOf = (stage, values) => ({
  ...DESCRIPTIONS[stage](values),
  vectors: vectorsOf(values)[stage] ?? [],
});

/**
 * A vector's first numbers, and how many it has.
 * @type {(vector: Details["vectors"][number], count: number) => string}
 */
export const spelled = ({ numbers, size }, count) =>
  `${numbers
    .slice(0, count)
    .map((number) => decimal(number))
    .join(", ")}, … (${size})`;

/**
 * The whole step in words, for when no stage is open and for a screen reader.
 * @type {(values: StepValues) => string}
 */
export function summary({ trace, step, cell, side, alpha, inside, share }) {
  const score = inside ? `scores ${decimal(inside.scores[cell])}, and ` : "";
  const fate = trace.location
    ? `has odds of ${percent(alpha)}. It is ${share ? "" : "not "}the one that is read`
    : `makes up ${percent(alpha)} of the context`;
  return `The cell at ${cellName(cell, side)} ${score}${fate}. The model then says “${trace.words[step]}”.`;
}
