// What the browser keeps for the page. A sandboxed frame has no storage, and a full one takes no more.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @type {(area: Area, key: string) => any} */
export function recall(area, key) {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** @type {(area: Area, key: string, value: unknown) => boolean} whether it was kept */
export function remember(area, key, value) {
  try {
    window[area].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
