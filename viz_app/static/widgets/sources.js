// Choosing a photo: examples, a file, paste, drop and the camera.

import { contextOf, newCanvas } from "../draw/canvas.js";
import { button, el } from "./dom.js";
import { bringIntoSight } from "./modes.js";

/** @import { App, Scope } from "../core/contracts.js" */

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function sourceBar(app, scope) {
  const examples = (app.data.examples ?? []).map(({ id, title, thumbnail }) => {
    const element = el(
      "button.example",
      { type: "button", title, "data-example": id, onclick: () => app.showExample(id) },
      el("img", { src: thumbnail, alt: title }),
    );
    scope.watch(
      (state) => [state.example === id],
      (chosen) => element.setAttribute("aria-pressed", String(chosen)),
    );
    return element;
  });
  return el(
    "div.sources",
    el("div.examples", { role: "group", "aria-label": "Example photos" }, examples),
    app.backend.can("upload") && ownPhotoControls(app),
    app.backend.whyStatic && el("p.note.why-static", `Uploads and experiments are off. ${app.backend.whyStatic}`),
  );
}

/** @type {(app: App, attributes: import("./dom.js").Attributes) => HTMLInputElement} */
function filePicker(app, attributes) {
  const input = el("input", {
    type: "file",
    hidden: true,
    ...attributes,
    onchange() {
      if (input.files?.length) app.showFile(input.files[0]);
      input.value = ""; // so that the same file can be chosen again
    },
  });
  return input;
}

/** @type {(app: App) => HTMLElement} */
function ownPhotoControls(app) {
  const picker = filePicker(app, { accept: "image/*,.heic,.heif,.avif,.tif,.tiff,.json,.jsonl" });
  const phoneCamera = filePicker(app, { accept: "image/*", capture: "environment" });
  const { keepMinutes } = app.backend.limits;
  const privacy = keepMinutes
    ? `Uploads are deleted ${keepMinutes} minutes after their last use.`
    : "The models run in your browser, and the photo never leaves your device.";
  const controls = el(
    "div.row",
    el("span.note.hint", "Drop or paste a photo, or"),
    button("Upload", () => picker.click(), {
      "data-primary": true,
      title: `A photo, or a saved trace. ${privacy}`,
    }),
    // A phone's own camera app works without HTTPS, which a classroom network seldom has.
    button("Camera", () => (matchMedia("(pointer: coarse)").matches ? phoneCamera.click() : openCamera(app, controls))),
    picker,
    phoneCamera,
  );
  return controls;
}

/** @type {(app: App, parent: HTMLElement) => Promise<void>} */
async function openCamera(app, parent) {
  if (!navigator.mediaDevices) {
    return app.fail("Browsers offer the camera only over HTTPS or on localhost. Upload a photo instead.");
  }
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { width: { ideal: 1280 } } })
    .catch((error) =>
      app.fail(`The camera could not be opened (${error.message}). Allow it in the browser, or upload a photo.`),
    );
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

/** @type {(app: App, root: HTMLElement) => void} */
export function acceptDropAndPaste(app, root) {
  /** @type {(event: Event, files?: FileList) => void} */
  const take = (event, files) => {
    root.classList.remove("sat-dropping");
    if (!files?.length) return;
    event.preventDefault();
    app.showFile(files[0]);
  };
  document.addEventListener("paste", (event) => take(event, event.clipboardData?.files));
  document.addEventListener("drop", (event) => take(event, event.dataTransfer?.files));
  document.addEventListener("dragleave", () => root.classList.remove("sat-dropping"));
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    root.classList.add("sat-dropping");
  });
}
