// The site's large files: fetched on first need, counted as they come, and kept for the next visit.

/** @import { Download } from "./types.js" */

/** @typedef {(file: Download) => Promise<Uint8Array<ArrayBuffer>>} Downloader */

const WORTH_REPORTING = 10 ** 6;
const STALL_SECONDS = 30;

/**
 * Runs `load` once for each key, or again if it failed.
 * @template K, V
 * @param {(key: K) => Promise<V>} load
 * @returns {(key: K) => Promise<V>}
 */
export function loadedOnce(load) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) {
      results.set(key, load(key));
      results.get(key).catch(() => results.delete(key));
    }
    return results.get(key);
  };
}

/**
 * The site's cache, less what an earlier export left in it. Plain HTTP and some private windows have none.
 * @type {(root: string, paths: string[]) => Promise<Cache>}
 */
async function openCache(root, paths) {
  const cache = await caches.open(`sat-models ${root}`);
  for (const request of await cache.keys())
    if (!paths.some((path) => root + path === request.url)) await cache.delete(request);
  return cache;
}

/**
 * It fails unless the checksum holds, so half a file, or a Wi-Fi sign-in page, is never kept.
 * @type {(packed: Blob) => Promise<Uint8Array<ArrayBuffer>>}
 */
const unpack = async (packed) =>
  new Uint8Array(await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());

/** @type {(root: string, paths: string[], report: (status: string) => void) => Downloader} */
export function createDownloads(root, paths, report) {
  const opening = openCache(root, paths).catch(() => null);
  let [underWay, received, expected, reported] = [0, 0, 0, ""];
  let [downloads, stallTimer] = [new AbortController(), 0];

  function giveUp() {
    downloads.abort(new Error(`nothing arrived for ${STALL_SECONDS} seconds`));
    downloads = new AbortController();
  }

  function onProgress() {
    // One timer serves all the files, because on a slow network one of them may wait long behind the others.
    clearTimeout(stallTimer);
    if (underWay) stallTimer = setTimeout(giveUp, 1000 * STALL_SECONDS);
    const [done, all] = [received, expected].map((bytes) => Math.round(bytes / 10 ** 6));
    const status = expected < WORTH_REPORTING ? "" : `Downloading the models, once only: ${done} of ${all} MB`;
    if (status !== reported) report((reported = status));
  }

  /** @type {(file: Download, caching: RequestCache) => Promise<Blob>} */
  async function fetchCounted(file, caching) {
    underWay++;
    expected += file.bytes;
    onProgress();
    try {
      const response = await fetch(root + file.path, { cache: caching, signal: downloads.signal });
      if (!response.ok || !response.body) throw new Error(`${file.path}: error ${response.status}`);
      const reader = response.body.getReader();
      const chunks = [];
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        chunks.push(chunk.value);
        received += chunk.value.length;
        onProgress();
      }
      return new Blob(chunks);
    } finally {
      if (--underWay === 0) [received, expected] = [0, 0];
      onProgress();
    }
  }

  return async (file) => {
    const [cache, url] = [await opening, root + file.path];
    const kept = await cache
      ?.match(url)
      .then(async (response) => response && unpack(await response.blob()))
      .catch(() => null);
    if (kept) return kept;
    try {
      const packed = await fetchCounted(file, cache ? "no-store" : "default");
      const bytes = await unpack(packed);
      await cache?.put(url, new Response(packed)).catch(() => null); // A full disk costs only the next visit's time.
      return bytes;
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      throw new Error(`The models could not be downloaded (${message}). Check the connection and try again.`);
    }
  };
}
