// Arithmetic on attention maps. A map is a flat, row-major array in units of "× uniform". No DOM here.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const peakOf = (map) => Math.max(...map);
const sideOf = (map) => Math.round(Math.sqrt(map.length));
const range = (count) => Array.from({ length: count }, (_, index) => index);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function remembered(compute) {
  const results = new WeakMap();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key);
  };
}

const mapsOf = remembered((trace) => trace.alpha.map((rows) => rows.flat().map((alpha) => alpha * rows.length ** 2)));

const BRIGHTEST_CELLS = 6;
const ascending = (values) => [...values].sort((a, b) => a - b);
const typicalTop = remembered((trace) => ascending(mapsOf(trace).map((map) => ascending(map).at(-BRIGHTEST_CELLS)))[trace.words.length >> 1]);

// The same rule as heatmap.shared_top.
const sharedTop = (traces) => Math.ceil(Math.max(4, ...traces.map(typicalTop)));

const entropyOf = (map) => -sum(map.map((value) => (value > 0 ? (value / map.length) * Math.log(value / map.length) : 0)));

// After each word: Σ_t α_ti so far, as a multiple of an even share of those words.
const coverageOf = remembered((trace) => {
  let total = mapsOf(trace)[0].map(() => 0);
  return mapsOf(trace).map((map, step) => {
    total = total.map((value, cell) => value + map[cell]);
    return total.map((value) => value / (step + 1));
  });
});

// Σ_i (Σ_t α_ti − C/L)² over the words up to `step`.
function excessPenalty(trace, step) {
  const coverage = coverageOf(trace)[step];
  return sum(coverage.map((share) => (((share - 1) * (step + 1)) / coverage.length) ** 2));
}

// The first `count` draws from a map. More draws add to the same ones, so the histogram grows and does not jump.
function histogramOf(map, count, seed) {
  const histogram = map.map(() => 0);
  const total = sum(map);
  let random = (Math.imul(seed + 1, 0x9e3779b1) >>> 0) % 2147483646 + 1;
  for (let draw = 0; draw < count; draw++) {
    random = (random * 48271) % 2147483647; // Lehmer's generator: JavaScript's own takes no seed.
    let left = (random / 2147483647) * total;
    let cell = 0;
    while (cell < map.length - 1 && (left -= map[cell]) > 0) cell++;
    histogram[cell] += map.length / count;
  }
  return histogram;
}

const totalVariation = (a, b) => sum(a.map((value, cell) => Math.abs(value - b[cell]))) / (2 * a.length);

const REGIONS = {
  Left: (x) => x < 0.5,
  Right: (x) => x > 0.5,
  Top: (x, y) => y < 0.5,
  Bottom: (x, y) => y > 0.5,
};

function regionCells(name, side) {
  return range(side * side).filter((cell) => REGIONS[name](((cell % side) + 0.5) / side, (Math.floor(cell / side) + 0.5) / side));
}
