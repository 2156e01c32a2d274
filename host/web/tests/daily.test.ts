import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, test } from "./support";

test("/model and /effort change the pickers and the next request", async ({
  open,
  main,
  model,
}) => {
  await open();
  await main.send("/model openai/other");
  await expect(main.root.getByLabel("Model", { exact: true })).toHaveValue("openai/other");
  await main.send("/effort high");
  await expect(main.root.getByLabel("Reasoning effort")).toHaveValue("high");
  await main.send("Hello");
  expect((await model.asked()).request).toMatchObject({ model: "other", reasoning_effort: "high" });
});

test("/resume lists the other sessions, and goes to one", async ({
  open,
  main,
  model,
  sideroom,
}) => {
  model.always = (reply) => reply.end("A heron.");
  const earlier = await sideroom.newSession();
  await sideroom.converse(earlier, ["Birds"]);
  await open();
  await main.send("/resume");
  await expect(main.root.locator(".note")).toContainText(`${earlier} Birds`);
  await main.send(`/resume ${earlier}`);
  await expect(main.messages).toHaveText(["Birds", "A heron."]);
});

test("/compact gives the model a summary, and keeps the transcript", async ({
  open,
  main,
  model,
  exchange,
}) => {
  await open();
  await exchange("Birds", "A heron.");
  await exchange("Fish", "A pike.");
  await main.send("/compact");
  const summary = await model.asked("Write the summary");
  await expect(main.root.locator(".output")).toHaveText("/compact Working…");
  summary.end("They asked about animals.");
  await expect(main.root.locator(".output")).toHaveText(/Compacted/);
  await main.button("Conversation compacted").click();
  await expect(main.root).toContainText("They asked about animals.");
  await expect(main.root).toContainText("A heron.");
  await main.send("Trees");
  const { history } = await model.asked("Trees");
  expect(history).toContain("They asked about animals.");
  expect(history).not.toContain("A heron.");
});

test("/diff draws a turn's changes, and /undo takes them back", async ({
  page,
  open,
  main,
  model,
  sideroom,
}) => {
  const file = join(sideroom.workspace, "notes.txt");
  writeFileSync(file, "one\n-- two\nthree\n");
  await open();
  await main.send("Change it");
  (await model.asked()).call("edit", { path: "notes.txt", old_text: "-- two", new_text: "++ 2" });
  (await model.asked("Replaced")).end("Changed.");
  await expect(main.root).toContainText("tokens in");
  await main.send("/diff");
  await expect(main.root.locator(".note .removed")).toHaveText(["--- two"]);
  await expect(main.root.locator(".note .added")).toHaveText(["+++ 2"]);
  await main.send("/undo");
  await expect(main.root).toContainText("Undid the changes");
  expect(readFileSync(file, "utf8")).toBe("one\n-- two\nthree\n");
  await checkLooks(page, "diff");
});

test("each turn shows its tokens, cache hits, context left and cost, also after a reload", async ({
  page,
  open,
  main,
  model,
  exchange,
  sideroom,
}) => {
  await sideroom.configure(`[providers.openai.model.mock]
context_window = 10000
prices = [{ input = 10, cached_input = 1, output = 100 }]`);
  await open();
  await exchange("Birds", "A heron.");
  await main.send("Fish");
  (await model.asked("Fish")).call("glob", { pattern: "*" });
  (await model.asked()).call("glob", { pattern: "*.md" });
  (await model.asked()).fail(401, "the key is wrong");
  await expect(main.root.getByRole("alert")).toBeVisible();
  await main.send("Trees");
  (await model.asked("Trees")).fail(401, "the key is still wrong");
  await expect(main.root.getByRole("alert")).toContainText("still wrong");
  // A request has 300 tokens at $10 a million, 900 at $1 and 34 at $100.
  const spent = [
    "1.2K tokens in, 34 out · 75% cached · 87% of the context left · $0.0073",
    "2.4K tokens in, 68 out · 75% cached · 87% of the context left · $0.0146",
  ];
  await expect(main.root.locator(".usage")).toHaveText(spent);
  await page.reload();
  await expect(main.root.locator(".usage")).toHaveText(spent);
});

test("a subagent's approval is asked in the session that waits for it", async ({
  open,
  main,
  model,
  sideroom,
}) => {
  await open({ mode: "read-only" });
  await main.send("Have it written");
  (await model.asked()).call("delegate", { task: "Write a.txt" });
  (await model.asked("Write a.txt")).call("write", { path: "a.txt", content: "a" });
  await main.button("Allow").click();
  (await model.asked("Wrote")).end("It is there.");
  (await model.asked("It is there.")).end("Done.");
  await expect(main.messages).toHaveText(["Have it written", "Done."]);
  expect(readFileSync(join(sideroom.workspace, "a.txt"), "utf8")).toBe("a");
});
