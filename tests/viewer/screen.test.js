import assert from "node:assert/strict";
import { test } from "node:test";
import { followLink, linkScreen } from "../../viz_app/static/core/links.js";
import { readCells, regionCells, writeCells } from "../../viz_app/static/core/regions.js";
import { hashOf, readHash } from "../../viz_app/static/core/screen.js";
import { VIEWS } from "../../viz_app/static/views/index.js";
import { file, MODELS, scene, settled, testApp, trace, upload } from "./fixtures.js";

test("a released link opens its example, view, model and word", async () => {
  const { app } = testApp();
  await followLink(app, readHash("#example=cat&view=lambda&model=soft-1&word=2"));
  const { example, view, model, step, playing } = app.state;
  assert.deepEqual([example, view, model, step, playing], ["cat", "lambda", "soft-1", 1, false]);
});

test("a link holds the beam, the sentence, the look and the view's settings", async () => {
  const { app, asked } = testApp();
  const link = {
    example: "cat",
    view: "soft-hard",
    model: "hard",
    beam: "5",
    sentence: "a dog & #1",
    opacity: "0.35",
    smooth: "false",
    samples: "5",
    seed: "7",
    word: "3",
  };
  const opening = followLink(app, readHash(hashOf(link)));
  await settled();
  assert.equal(asked[0].values.beam, 5);
  asked[0].resolve(scene("cat", { beam: 5 }));
  await settled();
  assert.equal(app.state.scene, null, "half a screen is never shown");
  asked[1].resolve(MODELS.map((name) => trace(name, "a dog 1", { sentence: asked[1].values.sentence })));
  await opening;
  assert.deepEqual(linkScreen(app), link);
});

test("nonsense in a link is ignored, in every view", async () => {
  for (const { name, settings = {} } of [...VIEWS, { name: "constructor" }]) {
    const { app } = testApp();
    const keys = ["example", "model", "word", "beam", "colours", "opacity", "lesson", ...Object.keys(settings)];
    assert.ok(await followLink(app, { view: name, ...Object.fromEntries(keys.map((key) => [key, "__proto__"])) }));
    assert.deepEqual([app.state.example, app.state.model, app.state.opacity], ["cat", "soft-0", 0.8]);
  }
});

test("no view's setting takes a key that all views share", () => {
  const shared =
    "example photo view model beam sentence word colours smooth opacity scale lesson revealed present embed title question answer controls id needs play".split(
      " ",
    );
  assert.deepEqual(
    VIEWS.flatMap((view) => Object.keys(view.settings ?? {})).filter((key) => shared.includes(key)),
    [],
  );
  assert.equal(new Set(VIEWS.map((view) => view.name)).size, VIEWS.length);
});

test("a word may be named, and a playing caption names none", async () => {
  const { app } = testApp();
  await app.showScreen({ word: "sits" });
  assert.equal(app.screen().word, "3");
  app.set({ playing: true });
  assert.equal(app.screen().word, undefined);
});

test("cells survive the address", () => {
  for (const cells of [[], [0], [3, 4, 5, 9, 195], regionCells("Top", 14)])
    assert.deepEqual(readCells(writeCells(cells, 14), 14), cells);
  assert.equal(writeCells(regionCells("Left", 14), 14), "Left");
  assert.deepEqual(readCells("194-99999999999.x", 14), [194, 195]);
});

test("an upload comes back as it was shown with no request, and a stranger's link says why it cannot", async () => {
  const first = testApp();
  await upload(first, "mine.jpg");
  for (const [change, answer] of [
    [() => first.app.setBeam(5), scene("mine.jpg", { beam: 5 })],
    [() => first.app.follow("a dog"), MODELS.map((name) => trace(name, "a dog", { sentence: "a dog" }))],
  ]) {
    change();
    await settled();
    first.asked.pop().resolve(answer);
    await settled();
  }
  const link = linkScreen(first.app);
  const { app, asked } = testApp({ photos: first.photos });
  await followLink(app, link);
  assert.deepEqual([linkScreen(app), link.beam, link.sentence, asked], [link, "5", "a dog", []]);
  assert.equal(await followLink(app, { photo: "elsewhere" }), false);
  assert.match(app.state.error, /another device/);
});

test("the default beam is not part of the screen, even after another was chosen", async () => {
  const { app } = testApp();
  await app.showScreen({});
  await app.setBeam(3);
  assert.equal("beam" in app.screen(), false);
});

test("a file of traces opens with every model shown, whichever were compared before", async () => {
  const { app, asked } = testApp();
  await app.showScreen({});
  app.set({ compared: ["hard"] });
  const opening = app.showFile(file("seven.jsonl"));
  await settled();
  const own = [...MODELS, "soft-2", "soft-3", "soft-4", "other"].map((name) => trace(name));
  asked[0].resolve({ ...scene("seven"), own, shared: [] });
  await opening;
  assert.deepEqual(app.viewNamed("models").saved(app.state).rows, own);
});
