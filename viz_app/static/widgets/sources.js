// Choosing a photo: examples, a file, paste, drop and the camera.

import { watch } from "../core/store.js";
import { takePhoto } from "./camera.js";
import { button, el, listen, rebuilt, scrollSidewaysTo, synced } from "./dom.js";

/** @type {(kind: "example" | "photo", id: string, title: string, src: string, open: (id: string) => unknown) => HTMLElement} */
function thumbnail(kind, id, title, src, open) {
  const element = el(
    "button.example",
    { title, [`data-${kind}`]: id, onclick: () => open(id) },
    el("img", { src, alt: title, draggable: "false" }),
  );
  watch(
    (state) => [state[kind] === id],
    (chosen) => {
      element.setAttribute("aria-pressed", String(chosen));
      if (chosen) requestAnimationFrame(() => scrollSidewaysTo(element));
    },
  );
  return element;
}

/** @type {(app: App) => HTMLElement} */
export function sourceBar(app) {
  // Showing an upload reorders the tab's list, and a thumbnail must not move under the pointer.
  const uploads = () =>
    [...app.uploads()]
      .flatMap(([id, { scene }]) => (scene?.photo ? { id, name: scene.name, src: scene.photo } : []))
      .sort((a, b) => a.name.localeCompare(b.name) || a.id.localeCompare(b.id));
  const photos = rebuilt(
    el("div.examples", { role: "group", "aria-label": "Photos" }),
    () => [String(uploads().map(({ id, name }) => id + name))],
    () => [
      uploads().map(({ id, name, src }) => thumbnail("photo", id, name, src, app.showUpload)),
      app.data.examples?.map((card) => thumbnail("example", card.id, card.title, card.thumbnail, app.showExample)),
    ],
  );
  const bar = el(
    "div.sources",
    photos,
    app.backend.can("upload") && ownPhotoControls(app),
    app.backend.whyStatic && el("p.note.why-static", `Uploads and experiments are off. ${app.backend.whyStatic}`),
    app.data.withheld && el("p.note.why-static", app.data.withheld),
  );
  return synced(bar, (state) => ({ hidden: state.lesson !== null || app.viewNamed(state.view).photoless }));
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
export function uploadButton(app) {
  const picker = filePicker(app, { accept: "image/*,.heic,.heif,.avif,.tif,.tiff,.json,.jsonl" });
  const { keepMinutes } = app.backend.limits;
  const privacy = keepMinutes
    ? `Uploads are deleted ${keepMinutes} minutes after their last use.`
    : "The models run in your browser, and the photo never leaves your device.";
  const title = `A photo, or a saved trace. You can also drop or paste one. ${privacy}`;
  return el(
    "span.upload",
    button("Upload", () => picker.click(), { "data-primary": true, title }),
    picker,
  );
}

/** @type {(app: App) => HTMLElement[]} */
function ownPhotoControls(app) {
  const phoneCamera = filePicker(app, { accept: "image/*", capture: "environment" });
  const controls = el(
    "div.row",
    uploadButton(app),
    // A phone's own camera app works without HTTPS, which a classroom network seldom has.
    button("Camera", () => (matchMedia("(pointer: coarse)").matches ? phoneCamera.click() : takePhoto(app, controls))),
    phoneCamera,
  );
  return [el("p.note.caution", "The model guesses about people, and is often wrong."), controls];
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
  listen(document, "paste", (event) => take(event, event.clipboardData?.files));
  listen(document, "drop", (event) => take(event, event.dataTransfer?.files));
  listen(document, "dragleave", () => root.classList.remove("sat-dropping"));
  listen(document, "dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    root.classList.add("sat-dropping");
  });
}
