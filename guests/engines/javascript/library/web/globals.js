// The globals that a script expects beside the language's own. Every instance runs this file, so
// each global is loaded at its first use.

import { load } from "sideroom:engine";

/** From a module of the library to the globals that it exports. */
const HOMES = {
  "web/abort": "AbortController AbortSignal",
  "web/blob": "Blob File",
  "web/clone": "structuredClone",
  "web/console": "console",
  "web/crypto": "crypto",
  "web/encoding": "TextDecoder TextEncoder",
  "web/events": "CustomEvent Event EventTarget",
  "web/fetch": "fetch Request Response",
  "web/form": "FormData",
  "web/headers": "Headers",
  "web/intl": "Intl",
  "web/streams": "ReadableStream TextDecoderStream TransformStream WritableStream",
  "web/timers": "clearImmediate clearInterval clearTimeout setImmediate setInterval setTimeout",
  "web/url": "URL URLSearchParams",
  "node/buffer": "Buffer",
  "node/process": "process",
};

/**
 * @param {string} name
 * @param {unknown} value
 */
function settle(name, value) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  return value;
}

for (const [home, names] of Object.entries(HOMES)) {
  for (const name of names.split(" ")) {
    Object.defineProperty(globalThis, name, {
      get: () => settle(name, load(`/library/${home}.js`)[name]),
      set: (value) => settle(name, value),
      configurable: true,
    });
  }
}

settle("global", globalThis);
settle("self", globalThis);

// QuickJS has no locales, so it prints 1234 where scripts expect 1,234.
Number.prototype.toLocaleString = function (/** @type {any} */ locale, /** @type {any} */ options) {
  return new Intl.NumberFormat(locale, options).format(Number(this));
};
