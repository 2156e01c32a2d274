// Stands for the package undici, Node's own `fetch`, which cannot load without sockets.

export { fetch, Request, Response } from "./fetch.js";
export { FormData } from "./form.js";
export { Headers } from "./headers.js";
