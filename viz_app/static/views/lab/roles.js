// Query, key and value have the same colours in every view. lab.css has them as --query, --key and --value.

import { formula } from "../../widgets/dom.js";

/** @typedef {"query" | "key" | "value"} Role */

/** On white. They are Okabe and Ito's vermilion, blue and green, dark enough for text. */
export const ROLE_COLOURS = { query: "#b84700", key: "#0068a3", value: "#00755a" };

/** @type {Record<string, Role | undefined>} */
export const SYMBOL_ROLES = { Q: "query", q: "query", K: "key", k: "key", V: "value", a: "value" };

/** @param {string} source */
export function colouredFormula(source) {
  const math = formula(source);
  for (const symbol of math.querySelectorAll("mi:not(msub > :last-child)")) {
    const role = SYMBOL_ROLES[symbol.textContent ?? ""];
    if (role) symbol.classList.add(`sat-as-${role}`);
  }
  return math;
}
