// Requests to the hosts that plugin.toml lists under `[http]`. The host adds the secrets.

import * as host from "sideroom:plugin/http@0.1.1";
import { refusable } from "./failure.js";
import { fromJson, joined, toBytes, toJson, toText } from "./json.js";

/** Its body is still arriving, and can be read once, during this call. */
export class Response {
  #handle;

  /** @param {host.Response} handle */
  constructor(handle) {
    this.#handle = handle;
    this.status = handle.status();
    this.url = handle.url();
    this.headers = handle.headers();
  }

  /** @param {string} name */
  header(name) {
    return this.headers.find(([key]) => key === name.toLowerCase())?.[1];
  }

  *chunks() {
    const next = () => refusable(() => this.#handle.read());
    for (let chunk = next(); chunk.length > 0; chunk = next()) yield chunk;
    // Nothing else frees the connection before the call ends.
    this.#handle[Symbol.dispose]();
  }

  bytes() {
    return joined([...this.chunks()]);
  }

  text() {
    return toText(this.bytes());
  }

  json() {
    return fromJson(this.text());
  }
}

/**
 * Follows redirects. `json` takes the place of `body`. No status is thrown.
 * @param {string} method
 * @param {string} url
 * @param {{ headers?: Record<string, string>, body?: string | Uint8Array, json?: unknown }} [options]
 */
export function send(method, url, { headers = {}, body = "", json } = {}) {
  const fields = Object.entries(headers);
  if (json !== undefined && !fields.some(([name]) => name.toLowerCase() === "content-type")) {
    fields.push(["content-type", "application/json"]);
  }
  const content = toBytes(json === undefined ? body : toJson(json));
  return new Response(refusable(() => host.send({ method, url, headers: fields, body: content })));
}
