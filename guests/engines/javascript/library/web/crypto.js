// The global `crypto`: random values and digests.

import { digest, randomBytes } from "sideroom:engine";
import { standIns } from "../node/internal/errors.js";
import { viewOf } from "./bytes.js";

export const crypto = {
  /**
   * @template {ArrayBufferView} T
   * @param {T} array
   */
  getRandomValues(array) {
    viewOf(array).set(randomBytes(array.byteLength));
    return array;
  },

  randomUUID() {
    const bytes = randomBytes(16);
    bytes[6] = ((bytes[6] ?? 0) & 0x0f) | 0x40;
    bytes[8] = ((bytes[8] ?? 0) & 0x3f) | 0x80;
    return bytes.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },

  subtle: {
    ...standIns(
      "crypto.subtle",
      "decrypt deriveBits deriveKey encrypt exportKey generateKey importKey sign verify",
    ),
    /**
     * @param {string | { name: string }} algorithm
     * @param {ArrayBuffer | ArrayBufferView} data
     */
    async digest(algorithm, data) {
      const name = typeof algorithm === "string" ? algorithm : algorithm.name;
      if (!/^sha-(1|256|384|512)$/i.test(name)) {
        throw new DOMException(`${name} is not supported; use SHA-256`, "NotSupportedError");
      }
      return digest(name.toLowerCase().replace("-", ""), viewOf(data)).slice().buffer;
    },
  },
};
