// Colours. heatmap.py has the same for the figures.

export const MARKER = "#00e5ff";
export const REGION = "#ffc53d";

/** Okabe and Ito's colours, which colour-blind viewers can tell apart. */
export const SERIES_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#f0e442"];

/** The muted photo's darkest and lightest greys. Heat is brighter and has colour, so the two cannot be confused. */
export const MUTED = [30, 150];

/** Of the things in the summary picture. All are light, so that they show under dark text. */
export const THING_COLOURS = ["#ffd23f", "#56d4ff", "#ff8fc7", "#5fe3a1", "#ff9d4d", "#ffffff"];

// A colour, because under a plain shadow a white cat stays the brightest thing in the photo.
const VEIL = [46, 42, 94];
const FULLY_CLEAR = 0.75; // From this far up the scale, the veil is gone.
const GAMMA = 0.7;
const FULL_COVER = 0.6; // From this far up the scale, heat covers the photo as much as the opacity allows.
// Stops along matplotlib's inferno, less its black end. It is safe for colour-blind viewers.
const HEAT = [
  [66, 10, 104],
  [147, 38, 103],
  [221, 81, 58],
  [252, 165, 10],
  [252, 255, 164],
];

/** @type {(stops: number[][], level: number) => number[]} */
function between(stops, level) {
  const position = level * (stops.length - 1);
  const low = Math.min(Math.floor(position), stops.length - 2);
  return stops[low].map((value, channel) => value + (stops[low + 1][channel] - value) * (position - low));
}

/**
 * A palette is 256 RGBA pixels, for levels from 0 to the top of the scale.
 * @type {(colourAt: (level: number) => number[]) => Uint32Array}
 */
function makePalette(colourAt) {
  const pixels = new Uint8ClampedArray(4 * 256);
  for (let index = 0; index < 256; index++) pixels.set(colourAt(index / 255), 4 * index);
  return new Uint32Array(pixels.buffer);
}

/** @type {(colours: Look["colours"], opacity: number) => Uint32Array} */
export const attentionPalette = (colours, opacity) =>
  makePalette((level) => {
    const lifted = level ** GAMMA;
    if (colours === "veil") return [...VEIL, 255 * opacity * (1 - Math.min(1, lifted / FULLY_CLEAR))];
    if (colours === "spotlight") return [0, 0, 0, 255 * opacity * (1 - lifted)];
    return [...between(HEAT, lifted), 255 * opacity * Math.min(1, lifted / FULL_COVER)];
  });

// Coverage runs from blue, through the pale photo itself at an even share, to red.
export const PALE = [105, 240];
const TOO_LITTLE = [
  [67, 147, 195],
  [33, 102, 172],
  [5, 48, 97],
];
const TOO_MUCH = [
  [244, 130, 80],
  [214, 60, 50],
  [130, 0, 31],
];
export const COVERAGE_PALETTE = makePalette((level) => {
  const away = Math.abs(2 * level - 1);
  return [...between(level < 0.5 ? TOO_LITTLE : TOO_MUCH, away), 255 * 0.85 * away ** GAMMA];
});
export const COVERAGE_GROUND = "#d0d0d0";

/**
 * What a legend's colours lie on, in place of the photo.
 * @type {(colours: Look["colours"]) => string}
 */
export const legendGround = (colours) => (colours === "heat" ? "#5a5a5a" : "#fff");

/**
 * From grey through white to one colour, given as "#rrggbb".
 * @param {string} colour
 */
export function tintPalette(colour) {
  const tint = [1, 3, 5].map((start) => Number.parseInt(colour.slice(start, start + 2), 16));
  return makePalette((level) => [...between([[110, 110, 120], [250, 250, 252], tint], level), 255]);
}
