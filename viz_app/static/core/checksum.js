// A photo is identified by its content. `crypto.subtle` needs HTTPS, which a classroom's network seldom has.

import { range } from "./numbers.js";

const TABLE = Int32Array.from(range(256), (byte) =>
  range(8).reduce((value) => (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0), byte),
);

/**
 * A file's CRC-32 in hexadecimal, and its size. viz_app/lessons.py computes the same.
 * @type {(file: Blob) => Promise<string>}
 */
export async function checksum(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  let crc = -1;
  for (let index = 0; index < bytes.length; index++) crc = (crc >>> 8) ^ TABLE[(crc ^ bytes[index]) & 255];
  return `${(~crc >>> 0).toString(16)}-${bytes.length}`;
}
