import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, test } from "./support";
import { PROBE } from "./support/components";
import { commitCandidate } from "./support/ime";

test.beforeEach(({ sideroom }) => sideroom.restart("--plugin", PROBE));

test("a plugin's question is confirmed or chosen in place, from the first page on", async ({
  page,
  visit,
  main,
}) => {
  await visit();
  await main.send("/probe confirm <b>Sure?</b>");
  await expect(main.approval).toContainText("The plugin probe asks<b>Sure?</b>");
  await main.button("Yes").click();
  await expect(main.root).toContainText("Got true");

  await main.send("/probe choose Which? tea milk");
  await expect(main.button("tea")).toBeVisible();
  await checkLooks(page, "question-choose");
  await main.button("milk").click();
  await expect(main.root).toContainText('Got Some("milk")');
});

test("a typed answer outlasts a reload and an input method's Enter, and then is forgotten", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  const output = sideroom.run(await open(), "/probe input Why?");
  const answer = main.approval.getByRole("textbox", { name: "Why?" });
  await answer.fill("For ");
  await commitCandidate(page);
  await page.reload();
  await expect(answer).toHaveValue("For 你");
  await checkLooks(page, "question-input");
  await answer.press("Enter");
  expect(await output).toBe('Got Some("For 你")');
  await expect
    .poll(() => page.evaluate(() => JSON.stringify(localStorage)))
    .not.toContain("For 你");
});

test("a guard's question about a first message's file opens the session", async ({
  visit,
  main,
  model,
  sideroom,
}) => {
  writeFileSync(join(sideroom.workspace, "a.txt"), "a heron");
  await sideroom.run(await sideroom.newSession(), "/probe on before-tool ask it is private");
  await visit();
  await main.send("Read @a.txt please");
  await expect(main.approval).toContainText("it is private");
  await main.button("Allow").click();
  await model.asked("a heron");
});

test("a question is flagged in a panel that covers it", async ({ page, open, main, side }) => {
  await page.setViewportSize({ width: 400, height: 800 });
  await open();
  await main.button("Side Chat").click();
  await side.send("/probe confirm Sure?");
  const flag = page.getByRole("button", { name: "The main conversation is waiting for you" });
  await expect(flag).toBeVisible();
  await checkLooks(page, "question-covered");
  await flag.click();
  await expect(main.approval).toContainText("Sure?");
});

test("a question in a fork that no panel shows is asked above the conversation", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  const fork = await sideroom.run(await open(), "/probe fork");
  const answer = sideroom.run(fork, "/probe confirm Sure?");
  await expect(main.approval).toContainText("Sure?");
  await checkLooks(page, "question-fork");
  await main.button("Yes").click();
  expect(await answer).toBe("Got true");
});
