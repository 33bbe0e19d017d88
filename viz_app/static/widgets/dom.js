// Building elements. Strings always become text nodes, never markup.

import { onEnd, track, watch } from "../core/store.js";

/** @typedef {{[name: string]: string | number | boolean | null | undefined | ((event: any) => void)}} Attributes */
/** @typedef {Content | ((state: State) => Content)} Live a function's content is kept up to date */
/**
 * @template {string} D
 * @typedef {D extends `${infer Tag}.${string}` ? Tag : D} TagOf
 */

const NAMESPACES = {
  html: "http://www.w3.org/1999/xhtml",
  svg: "http://www.w3.org/2000/svg",
  math: "http://www.w3.org/1998/Math/MathML",
};

/**
 * Besides attributes, a name may be "onevent", "value", a ".class" or a "--variable".
 * @type {(element: any, attributes: Attributes) => void}
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith(".")) element.classList.toggle(`sat-${name.slice(1)}`, Boolean(value));
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name === "value") element.value = value;
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
}

/** @type {(namespace: keyof typeof NAMESPACES) => (description: string, ...contents: any[]) => any} */
const builder =
  (namespace) =>
  (description, ...contents) => {
    const [tag, ...classes] = description.split(".");
    const element = document.createElementNS(NAMESPACES[namespace], tag);
    if (classes.length) element.classList.add(...classes.map((name) => `sat-${name}`));
    if (tag === "button") element.setAttribute("type", "button");
    if (contents[0]?.constructor === Object) setAttributes(element, contents.shift());
    if (typeof contents[0] !== "function") return fill(element, contents);
    track((state) => {
      const content = contents[0](state);
      if (content !== element.textContent) fill(element, content); // A screen reader would say the same text again.
    });
    return element;
  };

/**
 * el("p.note", {title: "…"}, "text", child) makes <p class="sat-note">. The whole content may be one function of the state.
 * @type {<D extends string>(description: D, first?: Attributes | Live, second?: Live, ...contents: Content[]) => (HTMLElementTagNameMap & Record<string, HTMLElement>)[TagOf<D>]}
 */
export const el = builder("html");

/** @type {(description: string, first?: Attributes | Content, ...contents: Content[]) => SVGElement} */
export const svg = builder("svg");

/** @type {(description: string, first?: Attributes | Content, ...contents: Content[]) => MathMLElement} */
const mathml = builder("math");

/** @type {<E extends Element>(element: E, ...contents: Content[]) => E} */
export function fill(element, ...contents) {
  const nodes = /** @type {any[]} */ (contents).flat(Infinity);
  element.replaceChildren(...nodes.filter((content) => content !== false && content != null));
  return element;
}

/**
 * Keeps an element's attributes what `attributesAt` makes of the state.
 * @type {<E extends Element>(element: E, attributesAt: (state: State) => Attributes) => E}
 */
export function synced(element, attributesAt) {
  /** @type {Attributes} */
  let attributes;
  watch(
    (state) => Object.values((attributes = attributesAt(state))),
    () => setAttributes(element, attributes),
  );
  return element;
}

/**
 * Builds an element's contents again only when the selected values change, so that its controls keep the focus.
 * @type {<E extends Element, T extends unknown[]>(element: E, select: (state: State) => [...T], build: NoInfer<(...values: T) => Content>) => E}
 */
export function rebuilt(element, select, build) {
  watch(select, (...values) => fill(element, build(...values)));
  return element;
}

/**
 * Listens for as long as the scope lasts.
 * @type {(target: EventTarget, type: string, listener: (event: any) => unknown, capture?: boolean) => void}
 */
export function listen(target, type, listener, capture = false) {
  target.addEventListener(type, listener, capture);
  onEnd(() => target.removeEventListener(type, listener, capture));
}

/**
 * Repeats for as long as the scope lasts.
 * @type {(milliseconds: number, action: () => unknown) => void}
 */
export function every(milliseconds, action) {
  const timer = setInterval(action, milliseconds);
  onEnd(() => clearInterval(timer));
}

/**
 * Escape closes one thing at a time. `close` says whether it had anything to close.
 * @type {(close: () => unknown) => void}
 */
export function onEscape(close) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => event.key === "Escape" && !event.defaultPrevented && close() && event.preventDefault();
  listen(document, "keydown", onKey, true);
}

/**
 * Brings an element into sight in its row. `scrollIntoView` would move the page too.
 * @param {Element | undefined} element
 */
export function scrollSidewaysTo(element) {
  if (!element?.parentElement) return;
  const [box, row] = [element, element.parentElement].map((each) => each.getBoundingClientRect());
  element.parentElement.scrollLeft += Math.min(box.left - row.left - 3, Math.max(0, box.right - row.right + 3));
}

/** @type {(label: Live, onclick: (event: MouseEvent) => void, attributes?: Attributes) => HTMLButtonElement} */
export const button = (label, onclick, attributes = {}) => el("button.button", { onclick, ...attributes }, label);

/** @type {(title: Content, ...contents: Content[]) => HTMLElement} */
export const card = (title, ...contents) => el("section.card", el("h2", title), contents);

/**
 * Names a control. In presenter mode, a lesson step shows only those that it lists under "controls".
 * @type {<E extends HTMLElement>(name: string, element: E) => E}
 */
export function control(name, element) {
  element.dataset.control = name;
  return element;
}

/**
 * Typesets our own formulas as MathML: x_{ti}, x^2, "upright", {top}÷{bottom}.
 * @param {string} source
 */
export function formula(source) {
  const tokens = [...(source.match(/"[^"]*"|\d+(?:\.\d+)?|\S/gu) ?? [])];
  /** @returns {MathMLElement} */
  const atom = () => {
    const token = tokens.shift() ?? "";
    if (token === "{") return row();
    if (token[0] === '"') return mathml("mtext", token.slice(1, -1));
    if (/\d/.test(token)) return mathml("mn", token);
    return /\p{L}/u.test(token) ? mathml("mi", token) : mathml("mo", { stretchy: "false" }, token);
  };
  const row = () => {
    /** @type {MathMLElement[]} */
    const items = [];
    while (tokens.length && tokens[0] !== "}") {
      const joiner = { _: "msub", "^": "msup", "÷": "mfrac" }[tokens[0]];
      if (joiner) tokens.shift();
      items.push(joiner ? mathml(joiner, items.pop(), atom()) : atom());
    }
    tokens.shift();
    return mathml("mrow", items);
  };
  return mathml("math", { displaystyle: "true" }, row());
}
