// Building elements. Strings always become text nodes, never markup.

const NAMESPACES = { html: "http://www.w3.org/1999/xhtml", svg: "http://www.w3.org/2000/svg", math: "http://www.w3.org/1998/Math/MathML" };

const builder = (namespace) => (description, ...contents) => {
  const [tag, ...classes] = description.split(".");
  const element = document.createElementNS(NAMESPACES[namespace], tag);
  if (classes.length) element.classList.add(...classes.map((name) => `sat-${name}`));
  const attributes = contents[0]?.constructor === Object ? contents.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, contents);
};

// el("p.note", {title: "…"}, "text", child) makes <p class="sat-note">.
const el = builder("html");
const svg = builder("svg");
const mathml = builder("math");

function fill(element, ...contents) {
  element.replaceChildren(...contents.flat(Infinity).filter((content) => content !== false && content != null));
  return element;
}

const button = (label, onclick, attributes = {}) => el("button.button", { type: "button", onclick, ...attributes }, label);

function percent(share) {
  if (share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

const times = (value) => `${value.toFixed(value < 9.95 ? 1 : 0)}×`;
const cellName = (cell, side) => `row ${Math.floor(cell / side) + 1}, column ${(cell % side) + 1}`;

// Typesets our own formulas as MathML: x_{ti}, x^2, "upright", {top}÷{bottom}.
function formula(source) {
  const tokens = source.match(/"[^"]*"|\d+(?:\.\d+)?|\S/gu);
  const atom = () => {
    const token = tokens.shift();
    if (token === "{") return row();
    if (token[0] === '"') return mathml("mtext", token.slice(1, -1));
    if (/\d/.test(token)) return mathml("mn", token);
    return /\p{L}/u.test(token) ? mathml("mi", token) : mathml("mo", { stretchy: "false" }, token);
  };
  const row = () => {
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
