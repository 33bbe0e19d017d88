// Query, key and value have their colours in every equation.

import { formula } from "../../widgets/dom.js";

/** @type {Record<string, import("../../draw/roles.js").Role | undefined>} */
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
