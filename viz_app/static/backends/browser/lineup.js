// Which models form a comparison, and how each is described, as in sat_model/comparisons.py.

export const PLAIN_VARIANT = { score: "additive", family: "", edited: false, started_from: "" };

/** @typedef {Trace["model"] & typeof PLAIN_VARIANT} Model */

/** @type {(model: Model, usualEncoder: string | undefined) => string} */
function label({ attention, lam, score, encoder, edited, started_from }, usualEncoder) {
  if (attention === "external") return "external maps";
  const kind = { soft: `λ = ${Number(lam.toPrecision(6))}`, hard: "hard attention", none: "no attention" }[attention];
  const change = attention === "soft" && !lam ? "" : ` with ${kind}`;
  return [
    started_from ? `${started_from} fine-tuned${change}` : kind,
    score !== "additive" && `${score === "dot" ? "dot-product" : score} scores`,
    encoder !== usualEncoder && encoder,
    edited && "edited",
  ]
    .filter(Boolean)
    .join(", ");
}

/** @type {(traces: Trace[]) => Lineup} */
export function lineUp(traces) {
  const models = traces.map(({ model, variant }) => ({ ...PLAIN_VARIANT, ...model, ...variant }));
  /** @type {(kind: string) => Model[]} */
  const ofKind = (kind) => models.filter(({ attention }) => attention === kind);
  /** @type {(some: Model[]) => string[]} */
  const byLambda = (some) => some.toSorted((a, b) => a.lam - b.lam).map(({ name }) => name);
  /** @type {Map<string, Model[]>} */
  const families = new Map();
  for (const model of ofKind("soft")) {
    const key = JSON.stringify([model.family, model.encoder, model.score, model.edited]);
    const family = families.get(key) ?? [];
    if (family.every(({ lam }) => lam !== model.lam)) families.set(key, [...family, model]);
  }
  const series = [...families.values()].filter((family) => family.length > 1).map(byLambda);
  const usualEncoder = models.find(({ attention }) => attention !== "external")?.encoder;
  return {
    soft: byLambda(ofKind("soft")),
    hard: ofKind("hard").map(({ name }) => name),
    none: ofKind("none").map(({ name }) => name),
    lambdas: series[0] ?? [],
    sweeps: series.map((names) => ({ name: `${names[0]} to ${names.at(-1)}`, models: names })),
    labels: Object.fromEntries(models.map((model) => [model.name, label(model, usualEncoder)])),
  };
}
