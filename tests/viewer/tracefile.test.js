import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { openTraceFile } from "../../viz_app/static/backends/tracefile.js";

const RULES = { version: 3, decoding: {}, maxTraces: 4 };
const folder = new URL("../released/", import.meta.url);
const released = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith("-trace.json"))
  .map((name) => JSON.parse(readFileSync(new URL(name, folder), "utf8")));
const [trace] = released;
const open = (...lines) => openTraceFile(lines.map((line) => JSON.stringify(line)).join("\n"), "a.json", RULES);
const pictured = (bytes) => ({ ...trace, photo: `data:image/jpeg;base64,${bytes}` });

test("every released trace opens whole", () => {
  assert.ok(released.length >= 4);
  for (const each of released)
    for (const key of ["words", "text", "alpha", "beta", "model"]) assert.deepEqual(open(each).own[0][key], each[key]);
});

test("one model's traces are named apart, and a resized copy opens with its photo", () => {
  const { own, photo } = open(pictured("AAAA"), { ...pictured("BBBB"), copy: true });
  assert.deepEqual([own[1].model.name, photo], [`${trace.model.name} (2)`, pictured("AAAA").photo]);
});

test("a file that cannot be shown is refused with its cause", () => {
  assert.throws(() => open({ ...trace, version: 99 }), /newer format/);
  assert.throws(() => open([]), /not a sat-trace/);
  assert.throws(() => open(...Array(5).fill(trace)), /At most 4/);
  assert.throws(() => open(pictured("AAAA"), pictured("BBBB")), /Only one photo/);
  assert.throws(() => openTraceFile("{", "a.json", RULES), /not valid JSON/);
  const damage = { alpha: trace.alpha.slice(1), words: 3, model: null, hidden: [196], photo: "a.jpg", share: [2] };
  for (const [key, value] of Object.entries({ ...damage, beta: null, screen: { word: 2 } }))
    assert.throws(() => open({ ...trace, [key]: value }), new RegExp(`damaged trace: its "${key}"`));
});
