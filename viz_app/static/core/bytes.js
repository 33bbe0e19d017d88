// Photos and files travel in JSON as base64.

/** @type {(text: string) => Uint8Array<ArrayBuffer>} */
export function fromBase64(text) {
  const characters = atob(text);
  return new Uint8Array(characters.length).map((_, place) => characters.charCodeAt(place));
}

/** @type {(url: string) => Blob} */
export const blobOf = (url) => new Blob([fromBase64(url.slice(url.indexOf(",") + 1))]);

/**
 * A trace of `Scene.packed()` as its usual self. Each cell is 16 bits of √α.
 * @param {any} trace
 */
function unpackedTrace({ packed, ...trace }) {
  if (!packed) return trace;
  const { rows, columns, roots } = packed;
  const view = new DataView(fromBase64(roots).buffer);
  /** @type {(length: number, make: (place: number) => unknown) => unknown[]} */
  const list = (length, make) => Array.from({ length }, (_, place) => make(place));
  const alpha = list(trace.words.length, (step) =>
    list(rows, (row) =>
      list(columns, (column) => (view.getUint16(2 * ((step * rows + row) * columns + column), true) / 0xffff) ** 2),
    ),
  );
  return { ...trace, alpha };
}

/** @type {(data: PageData) => PageData} */
export function unpacked(data) {
  if (!data.scene) return data;
  const own = data.scene.own.map(unpackedTrace);
  return { ...data, scene: { ...data.scene, own, shared: data.scene.shared?.map(unpackedTrace) ?? own } };
}
