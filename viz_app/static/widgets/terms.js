// Symbols and scores that explain themselves on a tap.

import { el } from "./dom.js";

/** @import { Content, Term } from "../core/contracts.js" */

/** @type {(term: Term, label?: Content) => HTMLElement} */
export const explained = ({ name, meaning }, label = name) =>
  el("button.term", { type: "button", "data-term": name, title: meaning }, label);

/**
 * A label and its number.
 * @type {(label: string, value: Content, term?: Term) => HTMLElement}
 */
export const figure = (label, value, term) =>
  el("span.figure", term ? explained(term, label) : label, " ", el("b", value));
