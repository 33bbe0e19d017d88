// The Save menu. A view's `saved(state)` says what it shows: {own, shared, rows, model, compare}.

const FILE_KINDS = { png: "Figure, PNG", svg: "Figure, SVG", pdf: "Figure, PDF", gif: "Animation, GIF", html: "Working viewer, HTML", json: "Trace, JSON" };

const savedCaption = (state, own, shared) => ({ own, shared, model: state.model, rows: [traceOf(own, state.model)] });

function download(parts, name) {
  const href = URL.createObjectURL(new Blob(parts));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function save(app, suffix) {
  const { view, scene: { name, photo } } = app.state;
  const { own, shared, rows, model, compare } = VIEWS[view].saved(app.state);
  const file = `${name.replace(/\.\w+$/, "").replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}-${compare ?? model}.${suffix}`;
  if (suffix === "json") return download(rows.map((trace) => `${JSON.stringify({ ...trace, photo })}\n`), file);
  const question = { scene: { photo, own, shared: compare && suffix !== "html" ? rows : shared }, model, suffix, compare };
  app.run("export", `Drawing the ${suffix.toUpperCase()}`, (ask) => ask("export", question), (encoded) =>
    download([Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0))], file));
}

function copyLink(app) {
  const link = location.href.split("#")[0] + linkOf(app.state);
  const showIt = () => prompt("Copy this link", link);
  if (navigator.clipboard) navigator.clipboard.writeText(link).catch(showIt);
  else showIt(); // Plain HTTP has no clipboard.
}

function saveMenu(app, scope) {
  const item = (label, action) => button(label, () => {
    menu.open = false;
    action();
  });
  const items = bound(scope, el("div.items"), (state) => [state.view, state.example], (view, example) => {
    const saved = VIEWS[view].saved?.(app.state);
    const kinds = Object.keys(FILE_KINDS).filter((suffix) => saved && (app.live || suffix === "json") && !(suffix === "gif" && saved.compare));
    return [kinds.map((suffix) => item(FILE_KINDS[suffix], () => save(app, suffix))), example !== null && item("Copy link", () => copyLink(app))];
  });
  const menu = el("details.menu", el("summary.button", "Save"), items);
  document.addEventListener("pointerdown", (event) => menu.contains(event.target) || (menu.open = false));
  document.addEventListener("keydown", (event) => event.key === "Escape" && (menu.open = false));
  return menu;
}
