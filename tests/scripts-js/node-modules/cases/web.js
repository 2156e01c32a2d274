import { setTimeout as sleep } from "node:timers/promises";
import { thrown } from "./thrown.js";

/** @type {import("./index.js").Cases} */
export const webCases = [
  [
    "the order of jobs and timers",
    async () => {
      /** @type {string[]} */
      const seen = [];
      setTimeout(() => seen.push("late"), 30);
      setTimeout((word) => seen.push(word), 1, "early");
      clearTimeout(setTimeout(() => seen.push("cleared"), 1).unref());
      clearTimeout(Number(setTimeout(() => seen.push("cleared by its number"), 1)));
      queueMicrotask(() => seen.push("job"));
      await sleep(60);
      return seen;
    },
    ["job", "early", "late"],
  ],
  [
    "an interval",
    () =>
      new Promise((resolve) => {
        let count = 0;
        const timer = setInterval(() => {
          if (++count < 3) return;
          clearInterval(timer);
          sleep(10).then(() => resolve(count));
        }, 1);
      }),
    3,
  ],
  [
    "a sleep that is aborted",
    () =>
      sleep(60_000, 0, { signal: AbortSignal.timeout(1) }).catch((error) => [
        error.name,
        error.cause.name,
      ]),
    ["AbortError", "TimeoutError"],
  ],
  [
    "abort signals",
    () => {
      const controller = new AbortController();
      const either = AbortSignal.any([controller.signal]);
      let heard = 0;
      either.addEventListener("abort", () => heard++);
      controller.abort("enough");
      controller.abort("again");
      return [heard, either.reason, thrown(() => AbortSignal.abort().throwIfAborted(), "name")];
    },
    [1, "enough", "AbortError"],
  ],
  [
    "a listener for one event",
    () => {
      const target = new EventTarget();
      target.addEventListener("go", (event) => event.preventDefault(), { once: true });
      return [1, 2].map(() => target.dispatchEvent(new Event("go", { cancelable: true })));
    },
    [false, true],
  ],
  [
    "URL",
    () => {
      const url = new URL("../b c?x=1&y=%C3%A9+f#top", "https://user@example.com:443/a/z/");
      url.searchParams.append("q", "a b&c");
      const first = [url.href, url.origin, url.searchParams.get("y")];
      url.search = "?k=v";
      url.port = "8";
      return [...first, url.host, [...url.searchParams]];
    },
    [
      "https://user@example.com/a/b%20c?x=1&y=%C3%A9+f&q=a+b%26c#top",
      "https://example.com",
      "é f",
      "example.com:8",
      [["k", "v"]],
    ],
  ],
  [
    "a bad URL",
    () => [thrown(() => new URL("nothing")), URL.canParse("a:b")],
    ["ERR_INVALID_URL", true],
  ],
  [
    "URLSearchParams",
    () => {
      const params = new URLSearchParams("b=1&a=2&b=3");
      params.set("b", "~");
      params.sort();
      return `${params}`;
    },
    "a=2&b=%7E",
  ],
  [
    "text codecs",
    () => {
      const [bytes, decoder] = [new TextEncoder().encode("\uFEFF😀"), new TextDecoder()];
      const strict = new TextDecoder("utf-8", { fatal: true });
      return [
        decoder.decode(bytes.subarray(0, 5), { stream: true }),
        decoder.decode(bytes.subarray(5)),
        thrown(() => strict.decode(Uint8Array.of(255)), "name"),
      ];
    },
    ["", "😀", "TypeError"],
  ],
  [
    "structuredClone",
    () => {
      const original = { when: new Date(5), all: new Map(), bytes: Uint8Array.of(1) };
      original.all.set("self", original);
      const copy = structuredClone(original);
      original.bytes[0] = 2;
      return [
        copy.all.get("self") === copy,
        +copy.when,
        copy.bytes[0],
        thrown(() => structuredClone(() => {}), "name"),
      ];
    },
    [true, 5, 1, "DataCloneError"],
  ],
  [
    "Headers",
    () => [
      ...new Headers([
        ["B", "1"],
        ["a", " 2"],
        ["b", "3"],
      ]),
    ],
    [
      ["a", "2"],
      ["b", "1, 3"],
    ],
  ],
  [
    "a Response is read once, and its clone too",
    async () => {
      const response = Response.json({ a: 1 }, { status: 404 });
      const clone = response.clone();
      return [
        response.ok,
        response.headers.get("content-type"),
        await response.json(),
        await clone.text(),
        await response.text().catch((error) => error.name),
      ];
    },
    [false, "application/json", { a: 1 }, '{"a":1}', "TypeError"],
  ],
  [
    "a Request",
    async () => {
      const request = new Request("http://localhost/", {
        method: "post",
        body: new URLSearchParams({ a: "b c" }),
      });
      return [request.method, request.headers.get("content-type"), await request.text()];
    },
    ["POST", "application/x-www-form-urlencoded;charset=UTF-8", "a=b+c"],
  ],
  [
    "a Blob through a decoder",
    async () => {
      const blob = new Blob(["xé", Uint8Array.of(33)]).slice(1);
      const reader = blob.stream().pipeThrough(new TextDecoderStream()).getReader();
      let text = "";
      for (let next = await reader.read(); !next.done; next = await reader.read())
        text += next.value;
      return [blob.size, text];
    },
    [3, "é!"],
  ],
  [
    "crypto.subtle.digest",
    async () =>
      Buffer.from(await crypto.subtle.digest("SHA-1", Buffer.from("abc"))).toString("hex"),
    "a9993e364706816aba3e25717850c26c9cd0d89d",
  ],
  [
    "graphemes",
    () => Array.from(new Intl.Segmenter().segment("e\u0301👩‍💻🇳🇴x"), (it) => it.segment),
    ["e\u0301", "👩‍💻", "🇳🇴", "x"],
  ],
  [
    "numbers for people",
    () => [
      (1234567.891).toLocaleString("en-US"),
      new Intl.NumberFormat("en-US", { notation: "compact" }).format(1530),
      new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" }).format(-3),
    ],
    ["1,234,567.891", "1.5K", "-$3.00"],
  ],
  [
    "a form as a body",
    async () => {
      const form = new FormData();
      form.append("a", "old");
      form.append("file", new Blob(["text"], { type: "text/plain" }), 'a".txt');
      form.set("a", "new");
      const response = new Response(form);
      const boundary = `${response.headers.get("content-type")?.split("=")[1]}`;
      return (await response.text()).replaceAll(boundary, "B").trimEnd().split("\r\n");
    },
    [
      "--B",
      'Content-Disposition: form-data; name="a"',
      "",
      "new",
      "--B",
      'Content-Disposition: form-data; name="file"; filename="a%22.txt"',
      "Content-Type: text/plain",
      "",
      "text",
      "--B--",
    ],
  ],
  ["base64", () => [btoa("hi"), atob("aGk=")], ["aGk=", "hi"]],
];
