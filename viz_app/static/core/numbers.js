// Small helpers for numbers and lists.

/** @type {(values: number[]) => number} */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @type {(count: number) => number[]} */
export const range = (count) => Array.from({ length: count }, (_, index) => index);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @type {(values: Iterable<number>) => number[]} */
export const ascending = (values) => [...values].sort((a, b) => a - b);

/**
 * With a true minus sign, and never "−0.00".
 * @type {(number: number, digits?: number) => string}
 */
export const decimal = (number, digits = 2) => Number(number.toFixed(digits)).toFixed(digits).replace("-", "−");

/**
 * Computes once for each object, for as long as the object lives.
 * @template {object} K
 * @template V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function remembered(compute) {
  const results = new WeakMap();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key);
  };
}
