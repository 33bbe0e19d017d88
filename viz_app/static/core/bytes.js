// Photos and files travel in JSON as base64.

/** @type {(text: string) => Uint8Array<ArrayBuffer>} */
export function fromBase64(text) {
  const characters = atob(text);
  return new Uint8Array(characters.length).map((_, place) => characters.charCodeAt(place));
}

/** @type {(url: string) => Blob} */
export const blobOf = (url) => new Blob([fromBase64(url.slice(url.indexOf(",") + 1))]);
