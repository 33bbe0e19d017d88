// The slider that reruns the soft model with its scores multiplied.

import { customSetting } from "../../core/settings.js";
import { slider } from "../../widgets/controls.js";
import { control, el } from "../../widgets/dom.js";
import { explained } from "../../widgets/terms.js";
import { printSharpness } from "./telling.js";

/** As trained is in the middle. A link may give any number between the ends. */
const STOPS = [0, 0.1, 0.25, 0.5, 0.75, 1, 2, 4, 10, 100, 10000];
const NUMBER = "10000|\\d{1,4}(\\.\\d+)?";

export const PUSHED = "At any sharpness but 1, the model is pushed out of its training.";

/** @type {Term} */
export const SHARPNESS = {
  name: "Sharpness",
  meaning: `The scores are multiplied by this number before the softmax, and the model writes its caption again. At 0 every cell gets the same, at 1 the model is itself, and at the far end one cell gets all. ${PUSHED} None, Soft and Hard were each trained.`,
};

export const SHARPNESS_SETTING = customSetting(
  "sharpness",
  (text) => (new RegExp(`^(${NUMBER})$`).test(text) ? Number(text) : undefined),
  String,
  { pattern: NUMBER, means: "a number from 0 to 10000" },
);

/** @type {(app: App) => HTMLElement} */
export function sharpnessSlider(app) {
  const input = slider(
    "Sharpness",
    (stop) => app.set({ sharpness: STOPS[stop] }),
    ({ sharpness }) => ({
      max: STOPS.length - 1,
      value: STOPS.findIndex((stop) => stop >= sharpness),
      "aria-valuetext": sharpness,
    }),
  );
  const number = el("b", (state) => printSharpness(state.sharpness));
  const marks = ["average", "as trained", "one cell"].map((text) => el("span", text));
  return control(
    "sharpness",
    el(
      "section.card.sharpness",
      el("div.dial", el("h2", explained(SHARPNESS), number), input, el("div.marks.note", marks)),
      el("p.note", PUSHED),
    ),
  );
}
