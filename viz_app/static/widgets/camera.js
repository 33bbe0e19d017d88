// The device's camera: opening it, and taking one photo.

import { Refusal } from "../core/errors.js";
import { contextOf, newCanvas } from "../draw/canvas.js";
import { button, el } from "./dom.js";
import { modal } from "./modes.js";

const NO_CAMERA = "No camera was found. Connect one";
const IN_USE = "The camera could not start, and another program may be using it. Close that program";
const DENIED = "This page is not allowed to use the camera. Allow it in the browser";
/** @type {Record<string, string>} */
const CAUSES = {
  NotFoundError: NO_CAMERA,
  OverconstrainedError: NO_CAMERA,
  NotReadableError: IN_USE,
  AbortError: IN_USE,
  NotAllowedError: DENIED,
  SecurityError: DENIED,
};

/**
 * Fails with a message that names the cause.
 * @param {MediaStreamConstraints} constraints
 */
export async function openStream(constraints) {
  if (!navigator.mediaDevices)
    throw new Refusal("Browsers offer the camera only over HTTPS or on localhost. Upload a photo instead.");
  return navigator.mediaDevices.getUserMedia(constraints).catch(({ name, message }) => {
    throw new Refusal(
      `${CAUSES[name] ?? `The camera could not be opened (${message}). Try again`}, or upload a photo.`,
    );
  });
}

/** @type {(source: CanvasImageSource, width: number, height: number) => HTMLCanvasElement} */
export function snapshotOf(source, width, height) {
  const canvas = newCanvas(Math.round(width), Math.round(height));
  const context = Object.assign(contextOf(canvas), { imageSmoothingQuality: "high" });
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  return canvas;
}

/**
 * Opens a camera's picture as an ordinary photo, which every view can work on.
 * @type {(app: App, canvas: HTMLCanvasElement) => void}
 */
export const showSnapshot = (app, canvas) =>
  canvas.toBlob((blob) => blob && app.showFile(new File([blob], "camera.jpg")), "image/jpeg", 0.92);

/** @type {(app: App, parent: HTMLElement) => Promise<void>} */
export async function takePhoto(app, parent) {
  const stream = await openStream({ video: { width: { ideal: 1280 } } }).catch((error) => app.fail(error.message));
  if (!stream) return;
  function shoot() {
    showSnapshot(app, snapshotOf(video, video.videoWidth, video.videoHeight));
    dialog.close();
  }
  const take = button("Take photo", shoot, { "data-primary": true, disabled: true });
  const cancel = button("Cancel", () => dialog.close());
  const video = el("video", { autoplay: true, playsinline: true, onloadeddata: () => (take.disabled = false) });
  const onclose = () => stream.getTracks().map((track) => track.stop());
  const dialog = el("dialog", { "aria-label": "Camera", onclose }, video, el("div.row", take, cancel));
  video.srcObject = stream;
  modal(parent, dialog);
}
