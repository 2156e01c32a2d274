import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, test } from "./support";

const BEFORE = "    let wait = BASE * 2u32.pow(attempt);";
const AFTER =
  "    let wait = BASE.saturating_mul(2u32.saturating_pow(attempt));\n    let wait = wait.min(LONGEST);";
const ANSWER = `The wait doubled without a limit, so attempt 32 overflowed. It now **saturates** and stops at \`LONGEST\`.

| Attempt | Before | Now |
|---|--:|--:|
| 8 | 128 s | 60 s |
| 32 | panic | 60 s |`;

// Its screenshot is the README's.
test("a turn with tools and an aside beside it fits every screen", async ({
  page,
  open,
  main,
  side,
  model,
  sideroom,
}) => {
  model.always = (reply) => reply.end("Done.");
  await sideroom.converse(await sideroom.newSession({ workspace: sideroom.folder("website") }), [
    "Move the docs to the new theme",
  ]);
  await sideroom.converse(await sideroom.newSession(), ["Add a --json flag to export"]);
  model.always = undefined;
  writeFileSync(join(sideroom.workspace, "retry.rs"), `${BEFORE}\n`);
  await open({ mode: "full-access" });
  await main.send("The client panics after many retries. Fix it.");
  (await model.asked()).think("Look for the back-off.").call("grep", { pattern: "attempt" });
  (await model.asked()).call("edit", { path: "retry.rs", old_text: BEFORE, new_text: AFTER });
  (await model.asked()).call("bash", { command: "grep -c LONGEST retry.rs" });
  (await model.asked()).end(ANSWER);
  await expect(main.root).toContainText("tokens in");
  await main.root.getByLabel("Mode", { exact: true }).selectOption("Workspace write");
  await checkLooks(page, "turn");

  await main.send('/aside "saturates and stops at LONGEST" What does saturating mean?');
  (await model.asked("saturating mean")).end(
    "A saturating operation stays at the type's largest value instead of overflowing:\n\n```rust\nassert_eq!(2u32.saturating_pow(40), u32::MAX);\n```\n\nThe `min` after it then brings the wait down to a minute.",
  );
  await expect(side.root.locator(".hljs-number").first()).toBeVisible();
  await checkLooks(page, "tour");
});
