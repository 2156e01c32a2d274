// `fetch`, through the host, which decides what may be reached and adds the secrets.

import { callIfAny } from "../node/internal/places.js";
import { Failure } from "../sdk/failure.js";
import * as http from "../sdk/http.js";
import { toText } from "../sdk/json.js";
import { Blob, bytesOf } from "./blob.js";
import { joined } from "./bytes.js";
import { FormData, multipart } from "./form.js";
import { Headers } from "./headers.js";
import { ReadableStream } from "./streams.js";
import { URL, URLSearchParams } from "./url.js";

const STATUS_TEXTS = {
  ...{ 200: "OK", 201: "Created", 202: "Accepted", 204: "No Content", 304: "Not Modified" },
  ...{ 400: "Bad Request", 401: "Unauthorized", 403: "Forbidden", 404: "Not Found" },
  ...{ 405: "Method Not Allowed", 409: "Conflict", 429: "Too Many Requests" },
  ...{ 500: "Internal Server Error", 502: "Bad Gateway", 503: "Service Unavailable" },
};

/** @param {unknown} content */
function typeOf(content) {
  if (typeof content === "string") return "text/plain;charset=UTF-8";
  if (content instanceof URLSearchParams) return "application/x-www-form-urlencoded;charset=UTF-8";
  return content instanceof Blob ? content.type : "";
}

class Body {
  bodyUsed = false;

  /**
   * @param {any} given
   * @param {unknown} headers
   */
  constructor(given, headers) {
    const content = given instanceof FormData ? multipart(given) : given;
    this.headers = new Headers(headers);
    const type = typeOf(content);
    if (type && !this.headers.has("content-type")) this.headers.set("content-type", type);
    /** @type {ReadableStream | null} */
    this.body = null;
    if (content instanceof ReadableStream) this.body = content;
    else if (content?.[Symbol.asyncIterator]) this.body = ReadableStream.from(content);
    else if (content != null) this.body = ReadableStream.from([bytesOf(content)]);
  }

  async bytes() {
    if (this.bodyUsed) throw new TypeError("the body has been read already");
    this.bodyUsed = this.body !== null;
    const chunks = [];
    for await (const chunk of this.body ?? []) chunks.push(bytesOf(chunk));
    return joined(chunks);
  }

  async arrayBuffer() {
    return (await this.bytes()).buffer;
  }

  async blob() {
    return new Blob([await this.bytes()], { type: this.headers.get("content-type") ?? "" });
  }

  async text() {
    return toText(await this.bytes());
  }

  async json() {
    return JSON.parse(await this.text());
  }
}

/** @param {Body} owner */
function secondBody(owner) {
  if (owner.bodyUsed) throw new TypeError("the body has been read already");
  const [kept = null, given] = owner.body?.tee() ?? [];
  owner.body = kept;
  return given;
}

export class Request extends Body {
  /**
   * @param {unknown} input
   * @param {any} [init]
   */
  constructor(input, init) {
    const old = input instanceof Request ? input : undefined;
    super(init?.body ?? old?.body, init?.headers ?? old?.headers);
    /** @type {string} */
    this.url = old?.url ?? new URL(input).toString();
    /** @type {string} */
    this.method = (init?.method ?? old?.method ?? "GET").toUpperCase();
    /** @type {AbortSignal | undefined} */
    this.signal = init?.signal ?? old?.signal;
    /** @type {string} */
    this.redirect = init?.redirect ?? old?.redirect ?? "follow";
    if (this.body && ["GET", "HEAD"].includes(this.method)) {
      throw new TypeError(`a ${this.method} request cannot have a body`);
    }
  }

  clone() {
    return new Request(this, { body: secondBody(this) });
  }
}

export class Response extends Body {
  url = "";
  redirected = false;
  type = "default";

  /**
   * @param {unknown} [content]
   * @param {{ status?: number, statusText?: string, headers?: unknown }} [init]
   */
  constructor(content, { status = 200, statusText = "", headers } = {}) {
    super(content, headers);
    this.status = status;
    this.statusText = statusText;
    this.ok = status >= 200 && status < 300;
  }

  /**
   * @param {unknown} value
   * @param {{ status?: number, headers?: unknown }} [init]
   */
  static json(value, init) {
    return new Response(new Blob([JSON.stringify(value)], { type: "application/json" }), init);
  }

  clone() {
    const { url, redirected } = this;
    return Object.assign(new Response(secondBody(this), this), { url, redirected });
  }
}

/**
 * Node says only "fetch failed", and scripts seldom show the cause.
 * @param {unknown} error
 */
function failed(error) {
  if (!(error instanceof Failure)) return error;
  return new TypeError(`fetch failed: ${error.message}`, { cause: error });
}

/**
 * @param {http.Response} answer
 * @param {AbortSignal} [signal]
 */
function* chunksOf(answer, signal) {
  try {
    for (const chunk of answer.chunks()) {
      signal?.throwIfAborted();
      yield chunk;
    }
  } catch (error) {
    throw failed(error);
  }
}

/**
 * The host follows redirects whatever `redirect` says, each under the plugin's grants.
 * @param {unknown} input
 * @param {unknown} [init]
 */
export async function fetch(input, init) {
  const request = new Request(input, init);
  const body = await request.bytes();
  request.signal?.throwIfAborted();
  if (!callIfAny()) throw new TypeError("fetch failed at the top level; move it into a hook");
  let answer;
  try {
    const headers = Object.fromEntries(request.headers);
    answer = http.send(request.method, request.url, { headers, body });
  } catch (error) {
    throw failed(error);
  }
  const { status, headers, url } = answer;
  const redirected = url.split("#")[0] !== request.url.split("#")[0];
  if (redirected && request.redirect === "error") throw new TypeError("fetch failed: redirected");
  const content = ReadableStream.from(chunksOf(answer, request.signal));
  const statusText = Reflect.get(STATUS_TEXTS, status);
  return Object.assign(new Response(content, { status, statusText, headers }), { url, redirected });
}
