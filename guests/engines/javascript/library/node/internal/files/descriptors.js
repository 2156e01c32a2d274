// The files that a script has open.

import { systemError } from "../errors.js";

/** @typedef {{ path: string, position: number, flags: number }} Open */

/** @type {Map<number, Open>} */
export const open = new Map();

/** @type {(descriptor: number, syscall: string) => Open} */
export function opened(descriptor, syscall) {
  const file = open.get(descriptor);
  if (!file) throw systemError("EBADF", syscall);
  return file;
}
