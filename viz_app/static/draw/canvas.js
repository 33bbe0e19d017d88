// Canvases, the photo, and grids of values.

import { remembered } from "../core/numbers.js";

/** @import { Context } from "../core/contracts.js" */
/** @import { Scene } from "../core/types.js" */

/** @type {(width: number, height: number) => HTMLCanvasElement} */
export function newCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

/** @type {(canvas: HTMLCanvasElement) => Context} */
export const contextOf = (canvas) => /** @type {Context} */ (canvas.getContext("2d"));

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

/** @type {(scene: Scene) => Map<number, any>} */
const scaledPhotos = remembered(() => new Map());

/**
 * Sizes the canvas to the photo's own shape, and draws the photo. A scene without one gets grey.
 * @type {(canvas: HTMLCanvasElement, scene: Scene, longSide: number) => Context}
 */
export function paintPhoto(canvas, scene, longSide) {
  const sizes = scaledPhotos(scene);
  if (!sizes.has(longSide)) {
    const { width, height } = scene.image ?? { width: 1, height: 1 };
    /** @type {(length: number) => number} */
    const fit = (length) => Math.max(1, Math.round((length * longSide) / Math.max(width, height)));
    const context = contextOf(newCanvas(fit(width), fit(height)));
    context.fillStyle = "#dcdcdc";
    context.fillRect(0, 0, longSide, longSide);
    context.imageSmoothingQuality = "high";
    if (scene.image) context.drawImage(scene.image, 0, 0, fit(width), fit(height));
    sizes.set(longSide, context.canvas);
  }
  const photo = sizes.get(longSide);
  if (canvas.width !== photo.width || canvas.height !== photo.height || !canvas.style.getPropertyValue("--aspect")) {
    Object.assign(canvas, { width: photo.width, height: photo.height });
    canvas.style.setProperty("--aspect", String(photo.width / photo.height));
  }
  const context = contextOf(canvas);
  context.drawImage(photo, 0, 0);
  return context;
}
