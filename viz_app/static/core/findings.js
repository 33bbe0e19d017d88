// The findings that open Scores, put into words from the numbers. A difference is called one only when its own
// interval leaves out zero or, where it has none, when the two intervals do not overlap.

/** @import { Epoch, Measures, ModelScores, Report } from "./report.js" */

/** @typedef {{question: string, answer: string, detail: string}} Finding */

/**
 * One measure, with attention and without. `gain` is their difference, photo by photo.
 * @typedef {object} Gain
 * @property {string} label
 * @property {Estimate} soft
 * @property {Estimate} none
 * @property {Estimate} gain
 * @property {boolean} isShare
 * @property {boolean} headline
 * @property {number} verdict 1 if attention clearly helps, −1 if it clearly harms, and otherwise 0
 * @property {(value: number) => string} print
 */

/** @type {Record<string, string>} */
const DATA_SETS = { flickr8k: "Flickr8k", coco: "COCO" };
const SMALL_GAIN = 0.1; // of the score without attention

/** @type {(name: string) => string} */
export const dataSetName = (name) => (Object.hasOwn(DATA_SETS, name) ? DATA_SETS[name] : name);

/** @type {(a: Estimate, b: Estimate) => boolean} */
const exceeds = (a, b) => (a.low ?? a.value) > (b.high ?? b.value);

/** @param {number} share */
export const wholePercent = (share) => `${Math.round(100 * share)}%`;

/**
 * The data set whose captions are reported first.
 * @type {(report: Report) => string}
 */
export const mainDataSet = (report) => Object.keys(report.models.find((model) => model.captions)?.captions ?? {})[0];

/** @type {(report: Report) => ModelScores[]} */
export const lambdaSeries = ({ lineup, models }) =>
  lineup.lambdas.flatMap((name) => models.find((model) => model.name === name && model.captions) ?? []);

/**
 * Every measure on which the soft model was set against the one without attention.
 * @type {(report: Report | null | undefined) => Gain[]}
 */
export function allGains(report) {
  const gains = report?.attention_gain;
  const [withIt, without] = [gains?.soft, gains?.none].map((name) => report?.models.find((m) => m.name === name));
  if (!gains || !withIt || !without) return [];
  /** @type {(label: string, read: (scores: Measures) => Estimate | undefined, kind: {isShare?: boolean, headline?: boolean, better?: number}) => Gain[]} */
  const measure = (label, read, { isShare = true, headline = false, better = 1 }) => {
    const [soft, none, gain] = [withIt, without, gains].map(read);
    if (!soft || !none || !gain) return [];
    const verdict = better * (Number(exceeds(gain, { value: 0 })) - Number(exceeds({ value: 0 }, gain)));
    /** @param {number} value */
    const print = (value) => (isShare ? wholePercent(value) : value.toFixed(1));
    return [{ label, soft, none, gain, isShare, headline, verdict, print }];
  };
  const sets = Object.keys(gains.captions ?? {});
  return [
    measure("Names the object", (scores) => scores.naming?.objects, { headline: true }),
    measure("Names the everyday object", (scores) => scores.naming?.["everyday-naming"], {}),
    measure("Names every subject", (scores) => scores.pairs, { headline: true }),
    measure("Names both, side by side", (scores) => scores.side_by_side?.both_named, {}),
    ...sets.map((set, index) =>
      measure(`CIDEr on ${dataSetName(set)}`, (scores) => scores.captions?.[set]?.cider, {
        isShare: false,
        headline: index === 0,
      }),
    ),
    ...sets.map((set) =>
      measure(`Invents an object on ${dataSetName(set)}`, (scores) => scores.captions?.[set]?.invented, { better: -1 }),
    ),
  ].flat();
}

/** @type {(report: Report | null | undefined) => Gain[]} */
export const attentionGains = (report) => allGains(report).filter(({ headline }) => headline);

/**
 * As in "+4.2 points (+1.0 to +7.5)".
 * @type {(gain: Gain) => string}
 */
export function printGain({ gain: { value, low = value, high = value }, isShare }) {
  /** @param {number} change */
  const signed = (change) => `${change < 0 ? "−" : "+"}${Math.abs(isShare ? 100 * change : change).toFixed(1)}`;
  return `${signed(value)}${isShare ? " points" : ""} (${signed(low)} to ${signed(high)})`;
}

/** @type {(report: Report | null | undefined) => Finding | null} */
export function attentionFinding(report) {
  const gains = allGains(report);
  if (!report?.attention_gain || gains.length === 0) return null;
  const [helps, harms] = [1, -1].map((verdict) => gains.filter((gain) => gain.verdict === verdict));
  const headlines = gains.filter(({ headline }) => headline);
  const large = headlines.filter(({ verdict, gain, none }) => verdict > 0 && gain.value > SMALL_GAIN * none.value);
  const better = `Attention makes captions ${large.length > headlines.length / 2 ? "" : "a little "}better`;
  const answers = helps.length
    ? [
        `${better}${helps.length < gains.length ? `, clearly so on ${helps.length} of ${gains.length} measures` : ""}.`,
        "Attention helps on some measures, and harms on others.",
      ]
    : ["Attention makes no clear difference to the captions.", "The captions are worse with attention."];
  const shown = new Set([...headlines, ...helps.slice(0, 1), ...harms.slice(0, 1)]);
  const { soft, none } = report.attention_gain;
  return {
    question: "What does attention buy?",
    answer: answers[Number(harms.length > 0)],
    detail: `${soft} against ${none} on the same photos, with 95% intervals. ${[...shown].map((gain) => `${gain.label}: ${printGain(gain)}.`).join(" ")}`,
  };
}

/** @type {(report: Report) => Finding | null} */
export function lookingFinding({ models: [{ name, boxes, another_photo }], controls: { uniform, centre } }) {
  if (!boxes || !another_photo || !uniform || !centre) return null;
  const beaten = [uniform, centre, another_photo].every((control) => exceeds(boxes.correctness, control.correctness));
  return {
    question: "Does it look at what it names?",
    answer: beaten ? "It looks at what it names." : "It looks at what it names no more than a control does.",
    detail: `When ${name} follows a person’s phrase, ${wholePercent(boxes.correctness.value)} of its attention is inside that object’s box. An even map scores ${wholePercent(uniform.correctness.value)}, and another photo’s maps ${wholePercent(another_photo.correctness.value)}.`,
  };
}

/** @type {(report: Report) => Finding | null} */
export function lambdaFinding(report) {
  const series = lambdaSeries(report);
  const [first, last] = [series[0], series[series.length - 1]];
  if (series.length < 2 || !first.region || !last.region) return null;
  /** @type {(model: ModelScores) => Estimate} */
  const cider = (model) => model.captions?.[mainDataSet(report)].cider ?? { value: 0 };
  const best = series.reduce((a, b) => (cider(b).value > cider(a).value ? b : a));
  const [before, after] = [first.region, last.region];
  const maps = exceeds(after, before)
    ? "spreads attention"
    : exceeds(before, after)
      ? "narrows attention"
      : "leaves the maps as they were";
  const captions = exceeds(cider(best), cider(first))
    ? `improves captions at λ = ${best.lam}`
    : exceeds(cider(first), cider(last))
      ? `harms captions at λ = ${last.lam}`
      : "does not clearly help captions";
  return {
    question: "What does λ do?",
    answer: `The penalty ${maps}, and ${captions}.`,
    detail: `From λ = ${first.lam} to ${last.lam}, the region that holds half of a phrase’s attention goes from ${wholePercent(before.value)} to ${wholePercent(after.value)} of the photo, and CIDEr from ${cider(first).value.toFixed(1)} to ${cider(last).value.toFixed(1)}. CIDEr is highest at λ = ${best.lam}. The paper reports that the penalty helps.`,
  };
}

/** @type {(report: Report) => Finding | null} */
export function explanationFinding({ models: [{ name, deletion, removal }], blocked_cells: cells }) {
  if (!deletion) return null;
  const { probability, attended, random } = deletion;
  const extent =
    attended.value < probability.value / 2
      ? "The map explains a word only in part."
      : "The map explains most of a word.";
  /** @type {(fall: Estimate) => string} */
  const left = (fall) => `${(100 * (probability.value - fall.value)).toFixed(1)}%`;
  return {
    question: "Is the map an explanation?",
    answer: exceeds(attended, random) ? extent : "The map explains a word no better than chance.",
    detail:
      `Without its top ${cells} cells, a word of ${name} falls from ${left({ value: 0 })} to ${left(attended)} likely, and without random cells to ${left(random)}.` +
      (removal
        ? ` Blocking an object removes its noun ${wholePercent(removal.steered.value)} of the time, and hiding it from the encoder too ${wholePercent(removal.hidden.value)} (random regions: ${wholePercent(removal.steered_control.value)} and ${wholePercent(removal.hidden_control.value)}).`
        : ""),
  };
}

/**
 * A model's curve on one axis of epochs. One that began with another's weights starts at the epoch that they came from.
 * @type {(model: ModelScores, models: ModelScores[]) => Epoch[]}
 */
export function placedCurve({ training, weights }, models) {
  const others = models.filter((model) => model.weights !== weights);
  const parent = others.find((model) => model.weights === training?.started_from?.weights);
  const curve = training?.curve ?? [];
  if (!parent?.training?.curve?.length) return curve;
  const { curve: own, best_epoch: kept = own[own.length - 1].epoch } = parent.training;
  const inherited = placedCurve(parent, others);
  const start = inherited[inherited.length - own.length + own.findIndex(({ epoch }) => epoch === kept)];
  return start ? [start, ...curve.map((point) => ({ ...point, epoch: start.epoch + point.epoch }))] : curve;
}

/**
 * For how many epochs at the start all these models' losses are the same.
 * @type {(models: ModelScores[]) => number}
 */
export function sharedEpochs(models) {
  const [first = [], ...rest] = models.map((model) => model.training?.curve ?? []);
  const parting = first.findIndex((point, index) =>
    rest.some((curve) => curve[index]?.train_loss !== point.train_loss),
  );
  return rest.length === 0 ? 0 : parting < 0 ? first.length : parting;
}
