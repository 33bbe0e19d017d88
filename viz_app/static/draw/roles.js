// The colours of query, key and value, which mean the same in every view. lab.css has them as --query, --key, --value.

import { tintPalette } from "./palettes.js";

/** @typedef {"query" | "key" | "value"} Role */

/** On white. They are Okabe and Ito's vermilion, blue and green, dark enough for text. */
export const ROLE_COLOURS = { query: "#b84700", key: "#0068a3", value: "#00755a" };

/** For signed numbers: grey is negative, white is 0, and the role's colour is positive. */
export const ROLE_PALETTES = {
  query: tintPalette(ROLE_COLOURS.query),
  key: tintPalette(ROLE_COLOURS.key),
  value: tintPalette(ROLE_COLOURS.value),
};
