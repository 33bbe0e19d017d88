// Handing the visitor a file.

import { el } from "./dom.js";

/** @type {(parts: BlobPart[], name: string) => void} */
export function download(parts, name) {
  const href = URL.createObjectURL(new Blob(parts));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
