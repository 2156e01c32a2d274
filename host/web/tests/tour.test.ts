// `npm run screenshot` saves this scene as the README's picture.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, test } from "./support";

const EARLIER = {
  website: ["Add a dark theme", "Why is the build so slow?"],
  courier: ["Review the TLS settings", "Add a --json flag to export"],
};
const BEFORE = `fn backoff(attempt: u32) -> Duration {
    BASE * 2u32.pow(attempt)
}
`;
const AFTER = `fn backoff(attempt: u32) -> Duration {
    let factor = 2u32.saturating_pow(attempt);
    BASE.saturating_mul(factor).min(LONGEST)
}
`;
const ANSWER = `The wait doubled without a limit, so \`pow\` overflowed on attempt 32. It now saturates and stops at \`LONGEST\`.

| Attempt | Before | Now |
|---|--:|--:|
| 8 | 128 s | 60 s |
| 32 | panic | 60 s |`;
const JITTER = `Yes, if many clients can fail at once: at the cap, they would all retry in the same second. Spread them out:

\`\`\`rust
let wait = backoff(attempt);
sleep(wait.mul_f64(random())).await;
\`\`\`

Keep that out of \`backoff\`, so that its tests stay exact.`;

// Sharp on a dense screen.
if (process.env.README_PICTURE) test.use({ deviceScaleFactor: 1.25 });

test("a turn with tools, a marked passage and the side chat fits every screen", async ({
  page,
  open,
  main,
  side,
  model,
  sideroom,
}) => {
  await sideroom.configure("[providers.openai.model.coder]\ncontext_window = 32000");
  model.always = (reply) => reply.end("Done.");
  for (const [name, tasks] of Object.entries(EARLIER)) {
    const workspace = sideroom.folder(name);
    for (const task of tasks) {
      await sideroom.converse(await sideroom.newSession({ workspace }), [task]);
    }
  }
  model.always = undefined;
  writeFileSync(join(sideroom.folder("courier/src"), "retry.rs"), BEFORE);
  await open({ workspace: sideroom.folder("courier"), model: "openai/coder" });
  await main.send("Fix the panic on retries");
  (await model.asked()).think("Look for the back-off.").call("grep", { pattern: "attempt" });
  (await model.asked()).call("read", { path: "src/retry.rs" });
  (await model.asked()).call("edit", { path: "src/retry.rs", old_text: BEFORE, new_text: AFTER });
  (await model.asked()).end(ANSWER);
  await expect(main.root).toContainText("tokens in");

  await main.send('/aside "saturates and stops at LONGEST" What does saturating mean?');
  (await model.asked("saturating mean")).end("It stays at the type's largest value.");
  await expect(side.root).toContainText("largest value");
  await main.send("/btw Should the retries have jitter too?");
  (await model.asked("jitter")).end(JITTER);
  await expect(side.root.locator(".hljs-keyword").first()).toBeVisible();
  await side.send("Does that need a new crate?");
  (await model.asked("new crate")).end("It needs `rand`, for `random`. Nothing else changes.");
  await expect(side.root.locator(".usage")).toHaveCount(2);
  await expect.poll(() => page.evaluate(() => CSS.highlights.get("marked")?.size)).toBe(1);
  if (process.env.README_PICTURE) await page.screenshot({ path: process.env.README_PICTURE });
  await checkLooks(page, "tour");
});
