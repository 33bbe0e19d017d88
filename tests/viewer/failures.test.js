// A failure or a late answer destroys nothing that the visitor had, and its message gives the right reason.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Refusal } from "../../viz_app/static/core/errors.js";
import { followLink } from "../../viz_app/static/core/links.js";
import { readHash } from "../../viz_app/static/core/screen.js";
import { keepAddress } from "../../viz_app/static/widgets/address.js";
import { openStream } from "../../viz_app/static/widgets/camera.js";
import { browserHost } from "../../viz_app/static/widgets/host.js";
import { copyLink } from "../../viz_app/static/widgets/sharing.js";
import { scene, settled, testApp } from "./fixtures.js";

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

test("the address stays until it has opened, and then Back does not lead to it again", async () => {
  const entries = pretendBrowser("https://school.test/#example=dog&word=3");
  const { app, reply } = await opened();
  followLink(app, readHash(location.hash));
  keepAddress(app, app.scope(), { dataset: {} });
  await reply(OFFLINE);
  app.set({ step: 0 });
  assert.equal(location.hash, "#example=dog&word=3");
  app.state.retry();
  await reply(scene("dog"));
  assert.deepEqual(entries, ["https://school.test/#example=dog&view=explore&model=soft-0&word=3"]);
  app.goTo("lambda");
  assert.equal(entries.length, 2);
});

test("a link that is followed while the first is still opening wins", async () => {
  pretendBrowser("https://school.test/#example=dog");
  const { app, reply } = await opened();
  followLink(app, readHash(location.hash));
  keepAddress(app, app.scope(), { dataset: {} });
  location.hash = "example=cow";
  window.dispatchEvent(new Event("popstate"));
  await reply(scene("dog"));
  await reply(scene("cow"));
  assert.deepEqual([app.state.scene.name, readHash(location.hash).example], ["cow", "cow"]);
});

const keepAsking = (app, key, how) =>
  app.keepAnswered(
    app.scope(),
    key,
    key,
    (state) => [state.opacity],
    (opacity) => ({ opacity }),
    how,
  );

test("Try again asks for all that failed", async () => {
  const { app, reply } = await opened();
  for (const key of ["first", "second", "third"]) keepAsking(app, key);
  for (const answer of [OFFLINE, OFFLINE, OFFLINE]) await reply(answer);
  app.state.retry();
  for (const answer of [1, 2, 3]) await reply(answer);
  assert.deepEqual([app.state.first, app.state.second, app.state.third, app.state.error], [1, 2, 3, null]);
});

test("a later answer takes an old failure away, and what the screen lacks is asked again", async () => {
  const { app, asked, reply } = await opened();
  const save = (channel) =>
    app.run(
      channel,
      "Saving",
      (ask) => ask("export", {}),
      () => {},
    );
  keepAsking(app, "result");
  save("save 1");
  await reply(OFFLINE);
  await reply(OFFLINE);
  save("save 2");
  await reply("a file");
  await reply("found");
  assert.deepEqual([app.state.error, app.state.result, asked], [null, "found", []]);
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
  app.showFile({ name: "mine.jpg" });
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
  app.showFile({ name: "big.json", text: async () => "{}" });
  await reply(new Refusal("That is too large."));
  assert.equal(app.state.error, "big.json: That is too large.");
});

test("a photo that this tab has dropped is not said to be from another", () => {
  pretendBrowser("https://school.test/");
  const before = browserHost();
  const keys = [1, 2, 3, 4].map((scene) => before.keep({ scene }));
  const reloaded = browserHost();
  assert.equal(reloaded.kept(keys[1]).scene, 2);
  assert.throws(() => reloaded.kept(keys[0]), /at most 3 over a reload/);
  assert.throws(() => reloaded.kept("other"), /another device/);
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
