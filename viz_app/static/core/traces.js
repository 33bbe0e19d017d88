// Which trace and which word the state points at. Python has decided which models form a comparison.

/** @type {(trace: Trace) => boolean} */
export const isHard = (trace) => trace.model.attention === "hard";

/** @type {(trace: Trace) => boolean} */
export const isSoft = (trace) => trace.model.attention === "soft";

/** @type {(trace: Trace) => boolean} */
export const isNone = (trace) => trace.model.attention === "none";

/**
 * Somebody else's maps, which come with nothing but their words.
 * @type {(trace: Trace) => boolean}
 */
export const isExternal = (trace) => trace.model.attention === "external";

/** Where the state keeps the model of each kind that was chosen last. */
export const LAST_OF_KIND = /** @type {const} */ ({ none: "lastNone", soft: "lastSoft", hard: "lastHard" });

/**
 * Those of `traces` that `names` lists, in the order of the names.
 * @type {(traces: Trace[], names: string[]) => Trace[]}
 */
export const tracesNamed = (traces, names) =>
  names.flatMap((name) => traces.find((trace) => trace.model.name === name) ?? []);

/** @type {(traces: Trace[], name: string) => Trace} */
export const traceOf = (traces, name) => traces.find((trace) => trace.model.name === name) ?? traces[0];

/** @type {(state: State) => Trace} */
export const ownTrace = (state) => traceOf(state.scene.own, state.model);

/** @type {(state: State) => Trace[]} */
export const sharedTraces = (state) => state.followed ?? state.scene.shared;

/** @type {(state: State, trace: Trace) => number} */
export const pinnedStep = (state, trace) => Math.min(state.step, trace.words.length - 1);

/** @type {(state: State, trace: Trace) => number} */
export const shownStep = (state, trace) => Math.min(state.preview ?? state.step, trace.words.length - 1);

/** @type {(traceAt: (state: State) => Trace) => (state: State) => [Trace, number]} */
export const shownWord = (traceAt) => (state) => [traceAt(state), shownStep(state, traceAt(state))];

/**
 * Pointing at a word shows that word in place of the whole caption's picture.
 * @type {(state: State) => State["overview"]}
 */
export const shownOverview = (state) => (state.preview === null ? state.overview : null);

/** @type {(state: State) => boolean} */
export const showsSummary = (state) => shownOverview(state) === "summary";

/**
 * The grid of a live model, which is square. A trace from a file may have any: see `traceGrid`.
 * @type {(state: State) => number}
 */
export const gridSide = (state) => state.scene.own[0].alpha[0].length;

/** @type {(state: State, name: string) => Partial<State>} */
export function choosingModel(state, name) {
  const { name: model, attention } = traceOf(state.scene.own, name).model;
  return attention === "external" ? { model } : { model, [LAST_OF_KIND[attention]]: model };
}

/**
 * The likeliest words at a step, with the caption's own among them.
 * @type {(trace: Trace, step: number) => {ranking: Ranking, said: string}}
 */
export function likeliestWords(trace, step) {
  const said = trace.unknown[step] ? "<unk>" : trace.words[step];
  const ranking = trace.alternatives[step].slice(0, 4);
  if (!ranking.some(([word]) => word === said)) ranking.splice(-1, 1, [said, Math.exp(trace.log_prob[step])]);
  return { ranking, said };
}

/**
 * The cells that a steered trace could look at for a word, or null if it was free.
 * @type {(trace: Trace, step: number) => number[] | null}
 */
export const allowedCells = (trace, step) =>
  trace.decoding?.steering.findLast((steering) => steering.step <= step)?.cells ?? null;
