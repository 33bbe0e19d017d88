// What the browser keeps for the page. A sandboxed frame has no storage, and a full one takes no more.

/** @typedef {"localStorage" | "sessionStorage"} Shelf */

/** @type {(shelf: Shelf, key: string) => any} */
export function recall(shelf, key) {
  try {
    return JSON.parse(window[shelf].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** @type {(shelf: Shelf, key: string, value: unknown) => boolean} whether it was kept */
export function remember(shelf, key, value) {
  try {
    window[shelf].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
