// The numbers that NumPy's `default_rng(seed)` draws, so that a seed means the same here as in Python.

import { range } from "../../core/numbers.js";
import { CELLS, cellsOf, GRID } from "./cells.js";

const PCG_MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;
const POOL = 4;

/**
 * NumPy's `SeedSequence`: a 32-bit seed → two well-mixed 128-bit numbers.
 * @type {(seed: number) => bigint[]}
 */
function spread(seed) {
  /** @type {(value: number) => number} */
  const folded = (value) => (value ^ (value >>> 16)) >>> 0;
  /** @type {(constant: number, multiplier: number) => (value: number) => number} */
  const hasher = (constant, multiplier) => (value) =>
    folded(Math.imul(value ^ constant, (constant = Math.imul(constant, multiplier))));
  const [hashIn, hashOut] = [hasher(0x43b0d7e5, 0x931e8875), hasher(0x8b51f9dd, 0x58f38ded)];
  const pool = [seed, 0, 0, 0].map(hashIn);
  for (const from of range(POOL))
    for (const to of range(POOL))
      if (from !== to) pool[to] = folded(Math.imul(0xca01f9dd, pool[to]) - Math.imul(0x4973f715, hashIn(pool[from])));
  const words = range(2 * POOL).map((place) => BigInt(hashOut(pool[place % POOL])));
  return [words.slice(0, 4), words.slice(4)].map(([a, b, c, d]) => (b << 96n) | (a << 64n) | (d << 32n) | c);
}

// Marsaglia and Tsang's ziggurat for the exponential: the right edges of 256 strips of equal area.
const TAIL = 7.69711747013105;
const STRIP_AREA = 0.003949659822581557;
const EDGES = [TAIL];
while (EDGES.length < 255) EDGES.unshift(-Math.log(STRIP_AREA / EDGES[0] + Math.exp(-EDGES[0])));
EDGES.unshift(STRIP_AREA / Math.exp(-TAIL)); // the base strip, with the tail
const INNER_EDGES = [TAIL, 0, ...EDGES.slice(1, -1)];

/** @param {number} seed */
export function seededGenerator(seed) {
  const [start, stream] = spread(seed);
  const increment = (stream << 1n) | 1n;
  let state = BigInt.asUintN(128, (increment + start) * PCG_MULTIPLIER + increment);
  /** @type {number | null} */
  let spareHalf = null;

  /** PCG64's next 64 bits. */
  function next64() {
    state = BigInt.asUintN(128, state * PCG_MULTIPLIER + increment);
    const [bits, rotation] = [BigInt.asUintN(64, (state >> 64n) ^ state), state >> 122n];
    return BigInt.asUintN(64, (bits >> rotation) | (bits << (64n - rotation)));
  }

  function next32() {
    const spare = spareHalf;
    spareHalf = null;
    if (spare !== null) return spare;
    const bits = next64();
    spareHalf = Number(bits >> 32n);
    return Number(BigInt.asUintN(32, bits));
  }

  const uniform32 = () => (next32() >>> 8) / 2 ** 24;

  /** @returns {number} `standard_exponential(dtype=float32)` */
  function exponential() {
    const bits = next32();
    const strip = (bits >>> 1) & 0xff;
    const x = Math.fround(((bits >>> 9) / 2 ** 23) * Math.fround(EDGES[strip]));
    if (x < INNER_EDGES[strip]) return x;
    if (strip === 0) return TAIL - Math.log1p(-uniform32());
    const [low, high] = [Math.exp(-EDGES[strip]), Math.exp(-INNER_EDGES[strip])];
    return low + (high - low) * uniform32() < Math.exp(-x) ? x : exponential();
  }

  /**
   * `integers(count)`, by Lemire's method.
   * @type {(count: number) => number}
   */
  function below(count) {
    if (count === 1) return 0;
    const scaled = next32() * count;
    return scaled % 2 ** 32 < 2 ** 32 % count ? below(count) : Math.floor(scaled / 2 ** 32);
  }

  return { exponential, below, uniform: () => Number(next64() >> 11n) / 2 ** 53 };
}

/**
 * `sat_model.random_region`: a patch of as many cells round a random centre, elsewhere if there is room.
 * @type {(like: boolean[], seed: number) => boolean[]}
 */
export function randomRegion(like, seed) {
  const random = seededGenerator(seed);
  const free = cellsOf(like, false);
  const choices = free.length ? free : range(CELLS);
  const chosen = choices[random.below(choices.length)];
  const [row, column] = [Math.floor(chosen / GRID), chosen % GRID].map((place) => place + random.uniform() - 0.5);
  /** @type {(cell: number) => number} */
  const distance = (cell) => (Math.floor(cell / GRID) - row) ** 2 + ((cell % GRID) - column) ** 2;
  const nearest = range(CELLS).sort((a, b) => Number(like[a]) - Number(like[b]) || distance(a) - distance(b));
  return range(CELLS).map((cell) => nearest.indexOf(cell) < CELLS - free.length);
}
