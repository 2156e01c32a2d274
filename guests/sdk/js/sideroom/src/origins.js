// The engine runs one bundle and reads no source map, so the build leaves it a table of lines.

export const BUNDLE = "bundle.js";

/** @typedef {Record<string, string>} Origins From a line of the bundle to `file:line`. */

/**
 * The places in the plugin's own source that a stack passes through, innermost first.
 * @param {string} stack
 * @param {Origins} origins
 */
export function placesIn(stack, origins) {
  const frames = stack.split(`${BUNDLE}:`).slice(1);
  return [...new Set(frames.flatMap((frame) => origins[Number.parseInt(frame, 10)] ?? []))];
}
