// A failure or a late answer destroys nothing that the visitor had, and its message gives the right reason.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Refusal } from "../../viz_app/static/core/errors.js";
import { readHash } from "../../viz_app/static/core/screen.js";
import { onEnd, track } from "../../viz_app/static/core/store.js";
import { keepAddress } from "../../viz_app/static/widgets/address.js";
import { openStream } from "../../viz_app/static/widgets/camera.js";
import { browserHost } from "../../viz_app/static/widgets/host.js";
import { copyLink } from "../../viz_app/static/widgets/sharing.js";
import { file, scene, settled, testApp } from "./fixtures.js";

const OFFLINE = new Error("The server cannot be reached.");

/** As much of a browser as these parts use. Returns its history. */
function pretendBrowser(address, navigator = {}) {
  const [location, entries, stored] = [new URL(address), [address], new Map()];
  const pushState = (_state, _title, href) => entries.push((location.href = href));
  const replaceState = (...values) => entries.pop() && pushState(...values);
  const sessionStorage = { getItem: (key) => stored.get(key), setItem: (key, text) => stored.set(key, text) };
  const window = Object.assign(new EventTarget(), { sessionStorage });
  for (const [name, value] of Object.entries({ location, history: { pushState, replaceState }, window, navigator }))
    Object.defineProperty(globalThis, name, { value, configurable: true });
  return entries;
}

async function opened() {
  const made = testApp();
  await made.app.showScreen({ word: "2" });
  /** Settles the oldest question that is still open. */
  const reply = async (answer) => {
    await settled();
    made.asked.shift()[answer instanceof Error ? "reject" : "resolve"](answer);
    await settled();
  };
  return { ...made, reply };
}

/** The page, as it opens on an address. */
async function linked(context, hash) {
  const entries = pretendBrowser(`https://school.test/${hash}`);
  const made = await opened();
  context.after(made.app.scope(() => keepAddress(made.app, { dataset: {} })));
  return { ...made, entries };
}

test("a link stays in the address until it has opened, and then Back does not lead to it again", async (context) => {
  const { app, reply, entries } = await linked(context, "#example=dog&word=3");
  await reply(OFFLINE);
  assert.equal(location.hash, "#example=dog&word=3");
  app.state.retry();
  await reply(scene("dog"));
  assert.deepEqual(entries, ["https://school.test/#example=dog&view=explore&model=soft-0&word=3"]);
  app.goTo("lambda");
  assert.equal(entries.length, 2);
});

test("after a link has failed, the address follows the screen again", async (context) => {
  const { app, reply } = await linked(context, "#example=dog");
  await reply(OFFLINE);
  app.set({ step: 0 });
  assert.equal(location.hash, "#example=cat&view=explore&model=soft-0&word=1");
});

test("a change that the browser refused is written later", async (context) => {
  context.mock.timers.enable({ apis: ["setInterval"] });
  const { app } = await linked(context, "");
  context.mock.method(history, "replaceState").mock.mockImplementationOnce(assert.fail);
  app.set({ step: 0 });
  assert.match(location.hash, /word=2/);
  context.mock.timers.tick(200);
  assert.match(location.hash, /word=1/);
});

test("a link that is followed while the first is still opening wins", async (context) => {
  const { app, reply } = await linked(context, "#example=dog");
  location.hash = "example=cow";
  window.dispatchEvent(new Event("popstate"));
  await reply(scene("dog"));
  await reply(scene("cow"));
  assert.deepEqual([app.state.scene.name, readHash(location.hash).example], ["cow", "cow"]);
});

const keepAsking = (app, key, how) => app.scope(() => app.keepAnswered(key, key, ({ opacity }) => ({ opacity }), how));

test("Try again asks for all that failed", async () => {
  const { app, reply } = await opened();
  for (const key of ["first", "second", "third"]) keepAsking(app, key);
  for (const answer of [OFFLINE, OFFLINE, OFFLINE]) await reply(answer);
  app.state.retry();
  for (const answer of [1, 2, 3]) await reply(answer);
  assert.deepEqual([app.state.first, app.state.second, app.state.third, app.state.error], [1, 2, 3, null]);
});

test("closing the error leaves the view incomplete, until its result has been asked for again", async () => {
  const { app, reply } = await opened();
  keepAsking(app, "result");
  await reply(OFFLINE);
  app.fail(null);
  assert.deepEqual([app.state.error, app.state.missing], [null, true]);
  app.retryMissing();
  await reply("found");
  assert.deepEqual([app.state.result, app.state.missing], ["found", false]);
});

test("a view's clean-up does not wake the parts of that view", async () => {
  const { app } = await opened();
  const seen = [];
  const end = app.scope(() => {
    onEnd(() => app.set({ step: 0 }));
    track(({ step }) => seen.push(step));
  });
  end();
  assert.deepEqual(seen, [1]);
});

test("an effect runs again only for the keys that it read, and what it set up ends first", async () => {
  const { app } = await opened();
  const seen = [];
  app.scope(() => track(({ smooth }) => track(({ step }) => seen.push([smooth, step].join()))));
  for (const patch of [{ opacity: 0.5 }, { step: 2 }, { smooth: false, step: 3 }]) app.set(patch);
  assert.deepEqual(seen, ["true,1", "true,2", "false,3"]);
});

test("a held answer stays while the next is awaited, and not once that has failed", async () => {
  const { app, reply } = await opened();
  keepAsking(app, "result", { hold: true });
  await reply("old");
  app.set({ opacity: 0.5 });
  assert.equal(app.state.result, "old");
  await reply(OFFLINE);
  assert.equal(app.state.result, null);
});

test("while the other models arrive, their views stay, wait and retry, and nothing starts again", async () => {
  const { app, asked, photos, reply } = await opened();
  const whole = scene("mine.jpg");
  const [first] = structuredClone(whole.own);
  app.showFile(file("mine.jpg"));
  await settled();
  assert.equal(asked[0].values.model, "soft-0");
  await reply({ ...whole, own: [first], shared: [first], lineup: { ...whole.lineup, hard: [], lambdas: [] } });
  await reply(OFFLINE);
  assert.ok(app.offers(app.viewNamed("soft-hard"), app.state));
  app.goTo("soft-hard");
  keepAsking(app, "result");
  assert.equal(app.state.view, "explore");
  await reply(whole);
  assert.deepEqual([app.state.view, app.state.error], ["soft-hard", null]);
  assert.equal(app.state.scene.own[0], first);
  assert.equal(asked.filter(({ question }) => question === "result").length, 1);
  assert.equal(photos.get(app.state.photo).scene.own.length, whole.own.length, "a reload finds them all");
});

test("a refused file is named", async () => {
  const { app, reply } = await opened();
  app.showFile(file("big.json"));
  await reply(new Refusal("That is too large."));
  assert.equal(app.state.error, "big.json: That is too large.");
});

test("a reload keeps the last three uploads, and files that got no caption do not push them out", () => {
  pretendBrowser("https://school.test/");
  const host = browserHost();
  for (const name of ["a", "b", "c", "d"]) host.keep(name, { scene: name });
  assert.deepEqual([...browserHost().uploads().keys()], ["b", "c", "d"]);
  for (const name of ["x", "y", "z"]) host.keep(name, { source: name });
  assert.deepEqual([...browserHost().uploads().keys()], ["c", "d", "z"]);
});

test("a camera's failure names its cause", async () => {
  for (const [name, cause] of Object.entries({
    NotFoundError: /No camera/,
    NotReadableError: /another program/,
    NotAllowedError: /Allow it/,
  })) {
    pretendBrowser("https://school.test/", { mediaDevices: { getUserMedia: () => Promise.reject({ name }) } });
    await assert.rejects(openStream({}), cause);
  }
});

test("the code to embed a view does not present it", async () => {
  const { app } = await opened();
  let code;
  pretendBrowser("https://school.test/", { clipboard: { writeText: async (text) => (code = text) } });
  app.set({ presenting: true });
  await copyLink(app, true);
  assert.match(code, /^<iframe src="https:..school.test.#example=cat&amp;.*embed=true"/);
  assert.doesNotMatch(code, /present/);
});

test("a copied link says when nobody else can open it", async () => {
  const { app } = await opened();
  for (const [address, photo, notice] of [
    ["https://school.test/", null, /^The link is copied\.$/],
    ["http://127.0.0.1:7860/", null, /only on this computer.*--host/],
    ["http://[::1]:7860/", null, /only on this computer/],
    ["file:///site/index.html", null, /page is a file/],
    ["https://school.test/", "key", /only in this tab.*save a file/],
  ]) {
    pretendBrowser(address, { clipboard: { writeText: async () => {} } });
    app.set({ photo });
    await copyLink(app, false);
    assert.match(app.state.notice, notice);
  }
});
