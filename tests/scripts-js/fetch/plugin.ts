// Fetches from the server that ../run.js starts.

import { command, manifest } from "sideroom";

manifest({ name: "fetch", http: { ask: true } });

command("post", async (url) => {
  const body = JSON.stringify({ word: "né" });
  const response = await fetch(url, { method: "POST", headers: { "X-Word": "yes" }, body });
  return JSON.stringify([
    response.status,
    response.headers.get("Content-Type"),
    await response.json(),
  ]);
});

command("stream", async (url) => {
  const response = await fetch(url);
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of response.body ?? []) text += decoder.decode(chunk, { stream: true });
  return `${response.status} ${response.statusText} ${response.redirected} ${text}`;
});
