// What the browser remembers from one visit to the next: light or dark, and whether Details is open.

import { track } from "../core/store.js";
import { button } from "./dom.js";
import { recall, remember } from "./storage.js";

const [DARK, DETAILS] = ["sat-dark", "sat-details"];

/** @type {(app: App) => void} */
export function keepPreferences(app) {
  const { classList } = document.body;
  // Gradio has already followed the system's setting on its own page.
  const usual = classList.contains("sat-standalone")
    ? matchMedia("(prefers-color-scheme: dark)").matches
    : classList.contains("dark");
  classList.toggle("dark", recall("localStorage", DARK) ?? usual);
  app.set({ unfolded: recall("localStorage", DETAILS) === true });
  track(({ unfolded }) => remember("localStorage", DETAILS, unfolded));
}

export const darkButton = () =>
  button("◐", () => remember("localStorage", DARK, document.body.classList.toggle("dark")), {
    "aria-label": "Light or dark",
    title: "Light or dark",
  });
