// Reading a photo as sat_model/photos does: upright, in sRGB, over white, and reduced if it is large.

import { Refusal } from "../../core/errors.js";
import { squeezed } from "./resize.js";

const DISPLAY_SIDE = 1024;
const [LONG_SIDE_WANTED, SHORT_SIDE_WANTED] = [800, 224];
const ORDINARY_SIDE = 2048;
const PIECE_SIDE = 1024;

// How files begin. Every browser opens the first group.
const COMMON_FORMATS = { JPEG: /^\xff\xd8/, PNG: /^\x89PNG/, GIF: /^GIF8/, WebP: /^RIFF....WEBP/s, BMP: /^BM/ };
const OTHER_FORMATS = {
  "an AVIF photo": /^....ftyp.{0,24}avi[fs]/s,
  "a HEIC photo": /^....ftyp(hei|hev|mif1|msf1)/s,
  "a camera RAW file": /^(II\*\0....CR|....ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|MMOR|IIU\0)/s,
  "a TIFF picture or a camera RAW file": /^(II[*+]\0|MM\0[*+])/,
  "a PDF document": /^%PDF/,
  "a web page": /^\s*<(!doctype html|html)/i,
  "an SVG drawing": /^(\xef\xbb\xbf)?\s*(<[?!].*)?<svg/s,
  "a JPEG XL picture": /^(\xff\n|....JXL )/s,
  "a JPEG 2000 picture": /^(\xff\x4f\xff\x51|....jP {2})/s,
  "a Photoshop document": /^8BPS/,
  "a video": /^(....ftyp(qt {2}|mp4|isom|M4V|3gp)|.\x45\xdf\xa3)/s,
};

/** @type {(blob: Blob) => Promise<string>} */
const dataUrl = (blob) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.readAsDataURL(blob);
  });

/** @type {(formats: Record<string, RegExp>, start: string) => string | undefined} */
const formatOf = (formats, start) => Object.keys(formats).find((name) => formats[name].test(start));

/** @type {(name: string, start: string) => Refusal} */
function whyUnreadable(name, start) {
  const [common, other] = [formatOf(COMMON_FORMATS, start), formatOf(OTHER_FORMATS, start)];
  if (common)
    return new Refusal(`${name} is a damaged ${common} file, or too large for this browser. Try another copy.`);
  if (other) return new Refusal(`${name} is ${other}, which this browser cannot open. Save it as a JPEG or PNG first.`);
  return new Refusal(`${name} is not a photo, or its start is damaged. Use a JPEG, PNG, WebP, GIF or BMP file.`);
}

/**
 * How many times smaller Python reads the picture. Its JPEG decoder can only halve, up to three times.
 * @type {(width: number, height: number, isJpeg: boolean) => number}
 */
function reduction(width, height, isJpeg) {
  if (!isJpeg) return Math.ceil(Math.sqrt(width * height) / ORDINARY_SIDE);
  const scale = Math.max(LONG_SIDE_WANTED / Math.max(width, height), SHORT_SIDE_WANTED / Math.min(width, height));
  const room = Math.min(...[width, height].map((side) => side / Math.ceil(side * scale)));
  return [8, 4, 2].find((factor) => factor <= room) ?? 1;
}

/** @type {(width: number, height: number) => OffscreenCanvasRenderingContext2D} */
const newContext = (width, height) =>
  /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
  );

/**
 * Writes the mean of each `factor` × `factor` square of `piece` into `small`, from (`left`, `top`) of `small`.
 * @type {(piece: ImageData, factor: number, small: ImageData, left: number, top: number) => void}
 */
function average({ data, width, height }, factor, small, left, top) {
  const means = small.data;
  for (let y = 0; y < height; y += factor) {
    let to = ((top + y / factor) * small.width + left) * 4;
    for (let x = 0; x < width; x += factor, to += 4) {
      const rows = Math.min(factor, height - y);
      const columns = Math.min(factor, width - x);
      for (let channel = 0; channel < 3; channel++) {
        let total = 0;
        for (let row = y; row < y + rows; row++)
          for (let column = x; column < x + columns; column++) total += data[(row * width + column) * 4 + channel];
        means[to + channel] = total / (rows * columns);
      }
      means[to + 3] = 255;
    }
  }
}

/**
 * A piece at a time, because a phone refuses a canvas as large as its own photos.
 * @type {(bitmap: ImageBitmap, factor: number) => ImageData}
 */
function reducedOverWhite(bitmap, factor) {
  const { width, height } = bitmap;
  const small = new ImageData(Math.ceil(width / factor), Math.ceil(height / factor));
  const side = factor * Math.ceil(PIECE_SIDE / factor);
  const context = newContext(Math.min(side, width), Math.min(side, height));
  context.fillStyle = "white";
  for (let top = 0; top < height; top += side) {
    for (let left = 0; left < width; left += side) {
      context.fillRect(0, 0, side, side);
      context.drawImage(bitmap, -left, -top);
      const piece = context.getImageData(0, 0, Math.min(side, width - left), Math.min(side, height - top));
      average(piece, factor, small, left / factor, top / factor);
    }
  }
  return small;
}

/**
 * A screen-sized JPEG that carries no metadata.
 * @type {(picture: ImageData) => Promise<string>}
 */
async function displayCopy(picture) {
  const scale = Math.min(1, DISPLAY_SIDE / Math.max(picture.width, picture.height));
  const [width, height] = [picture.width, picture.height].map((side) => Math.max(1, Math.round(side * scale)));
  const [bitmap, context] = [await createImageBitmap(picture), newContext(width, height)];
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return dataUrl(await context.canvas.convertToBlob({ type: "image/jpeg", quality: 0.86 }));
}

/**
 * @param {Blob} file
 * @param {string} name
 * @param {number[]} sides of the encoders
 * @param {number} maxBytes
 * @param {boolean} [shown] whether to make the copy for the screen
 */
export async function readPhoto(file, name, sides, maxBytes, shown = true) {
  if (file.size === 0) throw new Refusal(`${name} is empty (0 bytes). Try another copy.`);
  if (file.size > maxBytes)
    throw new Refusal(`${name} is ${Math.ceil(file.size / 2 ** 20)} MB. The limit is ${maxBytes / 2 ** 20} MB.`);
  const start = String.fromCharCode(...new Uint8Array(await file.slice(0, 2048).arrayBuffer()));
  const bitmap = await createImageBitmap(file).catch(() => Promise.reject(whyUnreadable(name, start)));
  const picture = reducedOverWhite(bitmap, reduction(bitmap.width, bitmap.height, COMMON_FORMATS.JPEG.test(start)));
  bitmap.close();
  /** @type {Record<number, string>} */
  const pixels = {};
  for (const side of sides) pixels[side] = (await dataUrl(new Blob([squeezed(picture, side)]))).split(",")[1];
  return { name: name.slice(0, 255), pixels, photo: shown ? await displayCopy(picture) : undefined };
}
