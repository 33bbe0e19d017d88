// Symbols and scores that explain themselves on a tap.

import { isViewHidden } from "../core/lesson.js";
import { clamp } from "../core/numbers.js";
import { watch } from "../core/store.js";
import { el, fill, listen, onEscape, synced } from "./dom.js";

/** @type {(term: Term, label?: import("./dom.js").Live) => HTMLElement} */
export const explained = ({ name, meaning }, label = name) =>
  el("button.term", { "data-term": name, title: meaning }, label);

/**
 * A sentence in which the first mention of each of `terms` explains itself.
 * @type {(text: string, terms: Record<string, Term>) => Content}
 */
export const withTerms = (text, terms) =>
  text
    .split(new RegExp(`(${Object.keys(terms).join("|")})`))
    .map((part, index, parts) =>
      index % 2 && parts.indexOf(part) === index ? el("span.inline", explained(terms[part], part)) : part,
    );

/**
 * A label and its number.
 * @type {(label: string, value: Content, term?: Term) => HTMLElement}
 */
export const figure = (label, value, term) =>
  el("span.figure", term ? explained(term, label) : label, " ", el("b", value));

/**
 * The one bubble that all terms open. It outlives them, because read-outs are rebuilt with every word.
 * @type {(app: App, root: HTMLElement) => HTMLElement}
 */
export function termBubble(app, root) {
  const bubble = el("div.bubble", { "aria-live": "polite" });
  const close = () => fill(bubble);
  listen(document, "click", ({ target }) => {
    const term = target instanceof Element && root.contains(target) && target.closest("[data-term]");
    if (!(term instanceof HTMLElement) || bubble.firstChild?.textContent === term.dataset.term) return close();
    const [anchor, frame] = [term.getBoundingClientRect(), root.getBoundingClientRect()];
    fill(bubble, el("b", term.dataset.term), el("p", term.title));
    const { offsetWidth: width, offsetHeight: height } = bubble;
    const below = anchor.top < height + 16;
    bubble.style.left = `${clamp(anchor.left - frame.left, 8, Math.max(8, frame.width - width - 8))}px`;
    bubble.style.top = `${(below ? anchor.bottom + 6 : anchor.top - height - 6) - frame.top}px`;
    app.set({ playing: false });
  });
  onEscape(() => bubble.hasChildNodes() && close());
  watch((state) => [state.view, state.lesson, state.presenting], close);
  return bubble;
}

/** @type {(app: App) => HTMLElement} */
export function glossary(app) {
  /** @param {State} state */
  function termsOf(state) {
    const { terms = [] } = app.viewNamed(state.view);
    return Array.isArray(terms) ? terms : terms(state);
  }
  const list = el("dl", (state) =>
    termsOf(state).map(({ name, meaning }) => el("div", el("dt", name), el("dd", meaning))),
  );
  const element = el("details.glossary", el("summary", "What the symbols mean"), list);
  return synced(element, (state) => ({ hidden: isViewHidden(state) || termsOf(state).length === 0 }));
}
