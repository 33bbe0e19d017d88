// Captioning a camera's frames, one request at a time.

import { Refusal } from "../../../core/errors.js";
import { contextOf, newCanvas } from "../../../draw/canvas.js";

/** @import { App, Asking } from "../../../core/contracts.js" */
/** @import { Trace } from "../../../core/types.js" */

export const CAMERA_CHANNEL = "camera";
const SENT_SIDE = 448; // More than the encoder reads, and far below the server's limit for a frame.
const GIVE_WAY_MILLISECONDS = 400;

/** @type {(source: CanvasImageSource, width: number, height: number) => HTMLCanvasElement} */
function copyOf(source, width, height) {
  const canvas = newCanvas(Math.round(width), Math.round(height));
  Object.assign(contextOf(canvas), { imageSmoothingQuality: "high" }).drawImage(
    source,
    0,
    0,
    canvas.width,
    canvas.height,
  );
  return canvas;
}

/** @type {() => Promise<MediaStream>} */
async function openCamera() {
  if (!navigator.mediaDevices)
    throw new Refusal("Browsers offer a live camera only over HTTPS or on localhost. Upload a photo instead.");
  try {
    return await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 960 }, facingMode: "environment" } });
  } catch (error) {
    const reason = /** @type {Error} */ (error).message;
    throw new Error(`The camera could not be opened (${reason}). Allow it in the browser, and try again.`);
  }
}

/** @type {(app: App, video: HTMLVideoElement, options: Asking) => Promise<void>} */
async function captionFrame(app, video, options) {
  const image = copyOf(video, video.videoWidth, video.videoHeight);
  const shrink = Math.min(1, SENT_SIDE / Math.max(image.width, image.height));
  const jpeg = copyOf(image, shrink * image.width, shrink * image.height).toDataURL("image/jpeg", 0.8);
  const question = { jpeg, model: app.state.model, beam: 1 };
  /** @type {Trace | null} */
  const trace = await app.backend.ask("frame", question, { ...options, onPlace: () => {} });
  if (options.signal.aborted) return;
  options.onStatus("");
  if (trace) {
    // The map is drawn on the frame that it belongs to, and never on a newer one.
    const { lineup } = app.state.scene;
    app.set({ camera: "live", frame: { name: "camera", photo: jpeg, image, own: [trace], shared: [], lineup } });
    await new Promise(requestAnimationFrame);
  } else {
    app.set({ camera: "giving way" });
    // Uneven waits keep a class's cameras from asking in step.
    await new Promise((resolve) => setTimeout(resolve, GIVE_WAY_MILLISECONDS * (1 + Math.random())));
  }
}

/**
 * Runs until its channel is cancelled or something fails. Either way the camera is then switched off.
 * @type {(app: App, video: HTMLVideoElement) => Promise<boolean>}
 */
export function film(app, video) {
  /** @type {(ask: unknown, options: Asking) => Promise<void>} */
  async function work(_, options) {
    const { signal } = options;
    /** @type {MediaStreamTrack[]} */
    let tracks = [];
    const release = () => {
      for (const track of tracks) track.stop();
    };
    const switchOff = () => {
      release();
      video.srcObject = null;
      app.set({ camera: "off" });
    };
    signal.addEventListener("abort", switchOff);
    app.set({ camera: "starting" });
    try {
      const stream = await openCamera();
      tracks = stream.getTracks();
      if (signal.aborted) return release();
      video.srcObject = stream;
      await video.play();
      while (!signal.aborted) {
        if (!stream.active) throw new Error("The camera was switched off or unplugged.");
        await captionFrame(app, video, options);
      }
    } finally {
      if (!signal.aborted) switchOff();
    }
  }
  return app.run(CAMERA_CHANNEL, "", work, () => {});
}
