// Reading a photo as sat_model/photos does: upright, in sRGB and over white.

import { Refusal } from "../../core/errors.js";
import { squeezed } from "./resize.js";

const DISPLAY_SIDE = 1024;
const LARGEST_SIDE = 2048; // A phone refuses a canvas as large as its own photos.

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

/** @type {(bitmap: ImageBitmap, longSide: number) => OffscreenCanvasRenderingContext2D} */
function overWhite(bitmap, longSide) {
  const scale = Math.min(1, longSide / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
  );
  Object.assign(context, { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0, width, height);
  return context;
}

/**
 * @param {Blob} file
 * @param {string} name
 * @param {number[]} sides of the encoders
 * @param {number} maxBytes
 * @param {boolean} [shown] whether to make the copy for the screen, a JPEG that carries no metadata
 */
export async function readPhoto(file, name, sides, maxBytes, shown = true) {
  if (file.size === 0) throw new Refusal(`${name} is empty (0 bytes). Try another copy.`);
  if (file.size > maxBytes)
    throw new Refusal(`${name} is ${Math.ceil(file.size / 2 ** 20)} MB. The limit is ${maxBytes / 2 ** 20} MB.`);
  const start = String.fromCharCode(...new Uint8Array(await file.slice(0, 2048).arrayBuffer()));
  const bitmap = await createImageBitmap(file).catch(() => Promise.reject(whyUnreadable(name, start)));
  const [large, small] = [overWhite(bitmap, LARGEST_SIDE), shown && overWhite(bitmap, DISPLAY_SIDE)];
  bitmap.close();
  const picture = large.getImageData(0, 0, large.canvas.width, large.canvas.height);
  /** @type {Record<number, string>} */
  const pixels = {};
  for (const side of sides) pixels[side] = (await dataUrl(new Blob([squeezed(picture, side)]))).split(",")[1];
  const photo = small
    ? await dataUrl(await small.canvas.convertToBlob({ type: "image/jpeg", quality: 0.86 }))
    : undefined;
  return { name: name.slice(0, 255), pixels, photo };
}
