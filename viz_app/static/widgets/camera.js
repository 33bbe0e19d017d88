// The device's camera: opening it, and taking one photo.

import { Refusal } from "../core/errors.js";
import { contextOf, newCanvas } from "../draw/canvas.js";
import { button, el } from "./dom.js";
import { bringIntoSight } from "./modes.js";

/** @import { App } from "../core/contracts.js" */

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

/** @type {(app: App, parent: HTMLElement) => Promise<void>} */
export async function takePhoto(app, parent) {
  const stream = await openStream({ video: { width: { ideal: 1280 } } }).catch((error) => app.fail(error.message));
  if (!stream) return;
  const take = button(
    "Take photo",
    () => {
      const canvas = newCanvas(video.videoWidth, video.videoHeight);
      contextOf(canvas).drawImage(video, 0, 0);
      canvas.toBlob((blob) => blob && app.showFile(new File([blob], "camera.jpg")), "image/jpeg", 0.92);
      dialog.close();
    },
    { "data-primary": true, disabled: true },
  );
  const video = el("video", { autoplay: true, playsinline: true, onloadeddata: () => (take.disabled = false) });
  const dialog = el(
    "dialog",
    {
      "aria-label": "Camera",
      onclose() {
        for (const track of stream.getTracks()) track.stop();
        dialog.remove();
      },
    },
    video,
    el(
      "div.row",
      take,
      button("Cancel", () => dialog.close()),
    ),
  );
  video.srcObject = stream;
  parent.append(dialog);
  dialog.showModal();
  bringIntoSight(dialog);
}
