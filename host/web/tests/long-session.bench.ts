// A session of 5,000 messages beside one of 50. Each figure is a median, in milliseconds, and the
// two sessions take turns so that they meet the same noise.

import type { Page } from "@playwright/test";
import { expect, test } from "./support";

const SIZES = [50, 5000];
const LARGEST_RATIO = 2;
const ROUNDS = 9;
const KEYS = "a line of typed text";
const CHUNK_MS = 10;
const ANSWER =
  "It is in **two** parts:\n\n- `parse` reads it\n- `run` does it\n\n```rust\nfn main() { run(parse()); }\n```\n\n";

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** Marks when the transcript is first painted, and times each key until the paint after it. */
function instrument() {
  const afterPaint = (then: () => void) => requestAnimationFrame(() => setTimeout(then));
  const observer = new MutationObserver(() => {
    if (!document.querySelector("article")) return;
    observer.disconnect();
    afterPaint(() => performance.measure("open"));
  });
  observer.observe(document, { childList: true, subtree: true });
  addEventListener("keydown", ({ timeStamp: start }) =>
    afterPaint(() => performance.measure("key", { start })),
  );
}

async function durations(page: Page, name: string, count: number) {
  const all = await page.waitForFunction(
    ({ name, count }) => {
      const entries = performance.getEntriesByName(name);
      return entries.length >= count ? entries.map((entry) => entry.duration) : null;
    },
    { name, count },
  );
  return (await all.jsonValue()) ?? [];
}

test("a long session opens and takes keys like a short one", async ({
  page,
  visit,
  main,
  model,
  sideroom,
}) => {
  model.always = (reply) => reply.end(ANSWER);
  const sessions = [];
  for (const size of SIZES) {
    const id = await sideroom.newSession();
    await sideroom.converse(
      id,
      Array.from({ length: size / 2 }, (_, turn) => `What is step ${turn}?`),
    );
    sessions.push({ id, size });
  }
  model.always = undefined;
  await page.addInitScript(instrument);
  await visit();

  const table: Record<string, { ratio: number }> = {};
  for (const state of ["idle", "streaming"]) {
    const samples = sessions.map(({ id }) => ({ id, open: [] as number[], key: [] as number[] }));
    for (let round = 0; round < ROUNDS; round++) {
      for (const { id, open, key } of samples) {
        let streaming: NodeJS.Timeout | undefined;
        if (state === "streaming") {
          await sideroom.call("POST", `/sessions/${id}/messages`, { text: "More" });
          const reply = (await model.asked("More")).say(ANSWER);
          streaming = setInterval(() => reply.say("word "), CHUNK_MS);
        }
        await page.goto("about:blank");
        await page.goto(`${sideroom.origin}/#session=${id}`);
        open.push(...(await durations(page, "open", 1)));
        await main.box.clear();
        await page.evaluate(() => performance.clearMeasures("key"));
        await main.box.pressSequentially(KEYS, { delay: 40 });
        key.push(...(await durations(page, "key", KEYS.length)));
        clearInterval(streaming);
        await sideroom.call("POST", `/sessions/${id}/stop`);
      }
    }
    for (const work of ["open", "key"] as const) {
      const [short = 0, long = 0] = samples.map((sample) => median(sample[work]));
      table[`${work}, ${state}`] = {
        [`${SIZES[0]} messages`]: Number(short.toFixed(1)),
        [`${SIZES[1]} messages`]: Number(long.toFixed(1)),
        ratio: Number((long / short).toFixed(2)),
      };
    }
  }
  console.table(table);
  for (const [work, { ratio }] of Object.entries(table)) {
    expect(ratio, work).toBeLessThanOrEqual(LARGEST_RATIO);
  }
});
