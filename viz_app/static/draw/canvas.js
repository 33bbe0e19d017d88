// Canvases, the photo, and grids of values.

import { range, remembered } from "../core/numbers.js";
import { MUTED } from "./palettes.js";

/** @type {(width: number, height: number) => HTMLCanvasElement} */
export function newCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

/** @type {(canvas: HTMLCanvasElement) => Context} */
export const contextOf = (canvas) => /** @type {Context} */ (canvas.getContext("2d"));

/**
 * The kinds of mark that have been drawn on a canvas. A file's legend explains these, and so no others.
 * @type {(context: Context) => Set<"outline" | "things" | "glimpse" | "coverage">}
 */
export const marksOn = remembered(() => new Set());

/** @type {(context: Context, box: Box, colour: string, radius?: number | number[]) => void} */
export function fillBox(context, box, colour, radius = 0) {
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(...box, radius);
  context.fill();
}

const scratchCanvases = new Map();

/**
 * Stretches `values`, in rows of `columns`, over the whole canvas.
 * @type {(context: Context, values: ArrayLike<number>, columns: number, top: number, palette: Uint32Array, smooth?: boolean) => void}
 */
export function paintValues(context, values, columns, top, palette, smooth = false) {
  const pixels = new ImageData(columns, values.length / columns);
  const colours = new Uint32Array(pixels.data.buffer);
  for (let index = 0; index < values.length; index++) {
    const level = (values[index] / top) * 255 + 0.5;
    colours[index] = palette[level > 255 ? 255 : level > 0 ? level | 0 : 0];
  }
  const key = `${pixels.width} ${pixels.height}`;
  if (!scratchCanvases.has(key)) scratchCanvases.set(key, newCanvas(pixels.width, pixels.height));
  const scratch = scratchCanvases.get(key);
  scratch.getContext("2d").putImageData(pixels, 0, 0);
  context.imageSmoothingEnabled = smooth;
  context.drawImage(scratch, 0, 0, context.canvas.width, context.canvas.height);
}

/**
 * A legend's scale: a palette, over the `ground` that stands for the photo.
 * @type {(palette: Uint32Array, ground: string) => HTMLCanvasElement}
 */
export function rampOf(palette, ground) {
  const context = contextOf(newCanvas(256, 1));
  fillBox(context, [0, 0, 256, 1], ground);
  paintValues(context, range(256), 256, 255, palette);
  return context.canvas;
}

/** @type {(scene: Scene) => Map<number, HTMLCanvasElement>} */
const scaledPhotos = remembered(() => new Map());
/**
 * The photo that each canvas was last given.
 * @type {WeakMap<HTMLCanvasElement, HTMLCanvasElement>}
 */
const photos = new WeakMap();

/** @type {(scene: Scene) => number} */
export const aspectOf = ({ image }) => (image ? image.width / image.height : 1);

/** @type {(scene: Scene, longSide: number) => HTMLCanvasElement} */
function scaledPhoto(scene, longSide) {
  const known = scaledPhotos(scene).get(longSide);
  if (known) return known;
  const [width, height] = [aspectOf(scene), 1 / aspectOf(scene)].map((share) =>
    Math.max(1, Math.round(longSide * Math.min(1, share))),
  );
  const context = contextOf(newCanvas(width, height));
  fillBox(context, [0, 0, width, height], "#dcdcdc");
  context.imageSmoothingQuality = "high";
  if (scene.image) context.drawImage(scene.image, 0, 0, width, height);
  scaledPhotos(scene).set(longSide, context.canvas);
  return context.canvas;
}

/**
 * Sizes the canvas to the photo's own shape, and draws the photo. A scene without one gets grey.
 * @type {(canvas: HTMLCanvasElement, scene: Scene, longSide: number) => Context}
 */
export function paintPhoto(canvas, scene, longSide) {
  const photo = scaledPhoto(scene, longSide);
  if (photos.get(canvas) !== photo) {
    Object.assign(canvas, { width: photo.width, height: photo.height });
    canvas.style.setProperty("--aspect", String(photo.width / photo.height));
    photos.set(canvas, photo);
  }
  const context = /** @type {Context} */ (canvas.getContext("2d", { alpha: false }));
  context.drawImage(photo, 0, 0);
  return context;
}

/** @type {(greys: number[]) => (photo: HTMLCanvasElement) => HTMLCanvasElement} */
const greyCopies = remembered(([dark, light]) =>
  remembered((photo) => {
    // Blending, where reading the pixels would be refused or blurred by a browser that guards against fingerprinting.
    const context = contextOf(newCanvas(photo.width, photo.height));
    context.drawImage(photo, 0, 0);
    for (const [operation, grey] of /** @type {const} */ ([
      ["color", 128],
      ["multiply", light - dark],
      ["lighter", dark],
    ])) {
      context.globalCompositeOperation = operation;
      fillBox(context, [0, 0, photo.width, photo.height], `rgb(${grey} ${grey} ${grey})`);
    }
    return context.canvas;
  }),
);

/**
 * Turns the photo that `paintPhoto` drew grey, between a darkest and a lightest grey.
 * @type {(context: Context, greys?: number[]) => void}
 */
export function mutePhoto(context, greys = MUTED) {
  const photo = photos.get(context.canvas);
  if (photo) context.drawImage(greyCopies(greys)(photo), 0, 0);
}

/**
 * Puts the photo's own colours back in one box.
 * @type {(context: Context, box: Box) => void}
 */
export function restorePhoto(context, box) {
  const photo = photos.get(context.canvas);
  if (photo) context.drawImage(photo, ...box, ...box);
}
