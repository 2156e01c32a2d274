// Small helpers for bytes.

export { joined } from "../sdk/json.js";

/**
 * The same memory, as bytes.
 * @param {ArrayBufferLike | ArrayBufferView} data
 */
export function viewOf(data) {
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw new TypeError(`expected bytes, such as a Uint8Array, and got ${typeof data}`);
}

/**
 * How many bytes at the end begin a UTF-8 character that is not yet whole.
 * @param {Uint8Array} bytes
 */
export function unfinishedUtf8(bytes) {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte < 0x80 || byte > 0xf4) return 0;
    if (byte >= 0xc0) return back < (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) ? back : 0;
  }
  return 0;
}

/** @param {Uint8Array | Uint16Array} units */
export function fromCodeUnits(units) {
  let text = "";
  // In pieces, since a call takes only so many arguments.
  for (let at = 0; at < units.length; at += 8192) {
    text += Reflect.apply(String.fromCharCode, undefined, units.subarray(at, at + 8192));
  }
  return text;
}

/** @param {Uint8Array} bytes */
export function fromUtf16(bytes) {
  return fromCodeUnits(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1));
}
