// Captioning a camera's frames, one request at a time.

import { onEnd, watch } from "../../../core/store.js";
import { openStream, snapshotOf } from "../../../widgets/camera.js";

export const CAMERA_CHANNEL = "camera";
const SENT_SIDE = 448; // More than the encoder reads, and far below the server's limit for a frame.

/** @type {(app: App, image: HTMLCanvasElement, options: Asking) => Promise<void>} */
async function captionFrame(app, image, options) {
  const shrink = Math.min(1, SENT_SIDE / Math.max(image.width, image.height));
  const jpeg = snapshotOf(image, shrink * image.width, shrink * image.height).toDataURL("image/jpeg", 0.8);
  const question = { jpeg, model: app.state.model, beam: 1 };
  const trace = await app.backend.ask("frame", question, { ...options, onPlace: () => {} });
  if (options.signal.aborted) return;
  // The map is drawn on the frame that it belongs to, and never on a newer one.
  const { lineup } = app.state.scene;
  app.set({ frame: { name: "camera", photo: jpeg, image, own: [trace], shared: [], lineup } });
}

/**
 * While the camera is off, choosing another model captions the last frame again.
 * @type {(app: App) => void}
 */
export function keepFrameCaptioned(app) {
  /** @type {(ask: unknown, options: Asking) => Promise<void>} */
  const work = (_, options) => captionFrame(app, /** @type {HTMLCanvasElement} */ (app.state.frame?.image), options);
  watch(
    ({ camera, frame, model }) => [camera === "off" && frame !== null && frame.own[0].model.name !== model && model],
    (model) => (model ? app.run("frame", "Captioning the frame again", work, () => {}) : app.cancel("frame")),
  );
  onEnd(() => app.cancel("frame"));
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
      const stream = await openStream({ video: { width: { ideal: 960 }, facingMode: "environment" } });
      tracks = stream.getTracks();
      if (signal.aborted) return release();
      video.srcObject = stream;
      await video.play();
      while (!signal.aborted) {
        if (!stream.active) throw new Error("The camera was switched off or unplugged.");
        await captionFrame(app, snapshotOf(video, video.videoWidth, video.videoHeight), options);
        if (signal.aborted) return;
        options.onStatus("");
        app.set({ camera: "live" });
        await new Promise(requestAnimationFrame);
      }
    } finally {
      if (!signal.aborted) switchOff();
    }
  }
  return app.run(CAMERA_CHANNEL, "", work, () => {});
}
