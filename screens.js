// What a lesson's step may say, taken from the viewer's own definitions. bundle.js writes it to screens.json, and
// viz_app/lessons.py checks a lecturer's file against that.

import { readdirSync, readFileSync } from "node:fs";
import { QUESTION_FOR } from "./viz_app/static/core/lesson.js";
import { LOOK_SETTINGS } from "./viz_app/static/core/screen.js";
import { VIEWS } from "./viz_app/static/views/index.js";

const STATIC = new URL("viz_app/static/", import.meta.url);
const sources = readdirSync(STATIC, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".js") && !name.startsWith("bundle"))
  .map((name) => readFileSync(new URL(name, STATIC), "utf8"));
const controls = [...sources.join("\n").matchAll(/\bcontrol\(\s*"([^"]+)"/g)].map(([, name]) => name);

/** @type {(settings?: Record<string, import("./viz_app/static/core/contracts.js").Setting>) => object} */
const accepted = (settings = {}) =>
  Object.fromEntries(Object.entries(settings).map(([key, { accepts }]) => [key, accepts]));

export const SCREENS = {
  views: Object.fromEntries(
    VIEWS.map(({ name, needs = [], settings }) => [name, { needs, settings: accepted(settings) }]),
  ),
  look: accepted(LOOK_SETTINGS),
  controls: [...new Set(controls)].sort(),
  keysThatNeedAModel: Object.keys(QUESTION_FOR),
};
