import type { Locator, Page } from "@playwright/test";
import { checkLooks, expect, test } from "./support";

/** Each highlight, as the text before it in its message and then its own in brackets. */
const highlights = (page: Page) =>
  page.evaluate(() =>
    [...(CSS.highlights.get("marked") ?? [])].map((range) => {
      const before = new Range();
      before.setStart(range.startContainer.parentElement?.closest(".passage") as Element, 0);
      before.setEnd(range.startContainer, range.startOffset);
      return `${before}[${range}]`;
    }),
  );

/** Drags from the start of one element to the end of another. */
async function select(from: Locator, to: Locator) {
  const [start, end] = [await from.boundingBox(), await to.boundingBox()];
  if (!start || !end) throw new Error("the passage is not on the screen");
  const { mouse } = from.page();
  await mouse.move(start.x + 1, start.y + start.height / 2);
  await mouse.down();
  await mouse.move(end.x + end.width - 1, end.y + end.height / 2, { steps: 3 });
  await mouse.up();
  await from.page().getByRole("toolbar").getByRole("button", { name: "Aside" }).click();
}

test("the second of three equal phrases stays marked, also after a restart", async ({
  page,
  open,
  main,
  side,
  model,
  exchange,
  sideroom,
}) => {
  const parentSessionId = await open();
  const records = async () =>
    (await sideroom.call("POST", "/remote/aside/list", { parentSessionId })).records;
  const phrase = "**use** the `cache`";
  await exchange("How?", `😀 缓存: ${phrase}, then ${phrase}, and ${phrase}.`);
  const answer = main.messages.last();
  await select(answer.locator("strong").nth(1), answer.locator("code").nth(1));
  await expect(side.button("use the cache")).toBeVisible();
  await expect(side.box).toBeFocused();
  expect(await records()).toEqual([]);

  await side.send("Which cache?");
  const reply = await model.asked("Which cache?");
  reply.end("The prompt cache.");
  await expect(side.messages).toHaveText(["Which cache?", "The prompt cache."]);
  const before = "😀 缓存: use the cache, then ";
  expect((await records())[0].anchor).toMatchObject({
    exact: "use the cache",
    prefix: before,
    occurrence: 2,
    startOffset: before.length,
  });
  await checkLooks(page, "aside");
  await side.button("← All asides").click();
  await expect(side.button("Which cache?")).toBeVisible();
  await checkLooks(page, "asides");
  await page.getByRole("button", { name: "Close the panel" }).click();

  await sideroom.stop();
  await sideroom.start();
  await page.reload();
  await expect.poll(() => highlights(page)).toEqual([`${before}[use the cache]`]);
  await expect(page.getByRole("navigation").getByRole("listitem")).toHaveText([/How\?/]);
  await answer.locator("code").nth(1).click();
  await expect(side.messages).toHaveText(["Which cache?", "The prompt cache."]);
});

test("a whole message is taken by keyboard, and its aside changes model, is sent and promoted", async ({
  page,
  open,
  main,
  side,
  model,
  exchange,
}) => {
  const id = await open();
  await exchange("How?", "First, [read](https://example.com) it.\n\n- Then write.");
  await main.button("Aside").last().press("Enter");
  await side.send("Why read?");
  const first = await model.asked("Why read?");
  expect(first.history).toMatch(/First, read it\.(\\n)+Then write\./);
  first.end("To know it.");

  await side.root.getByLabel("Model").selectOption("Another model…");
  await page.getByRole("dialog").getByRole("textbox").fill("openai/other");
  await page.keyboard.press("Enter");
  await expect(side.root.getByLabel("Model")).toHaveValue("openai/other");
  await expect(main.root.getByLabel("Model")).toHaveValue("openai/mock");
  await side.send("Sure?");
  const second = await model.asked("Sure?");
  expect(second.request.model).toBe("other");
  second.end("Quite sure.");
  await expect(side.messages.last()).toHaveText("Quite sure.");
  await expect(side.button("Stop")).toBeHidden();

  await side.button("Send to main").click();
  await expect(page.getByText("will read this answer")).toBeVisible();
  await exchange("Go on", "Going.");
  await expect(main.button("Notice to the model · aside")).toBeVisible();
  await side.button("Promote").click();
  await expect(page).not.toHaveURL(new RegExp(id));
  await expect(main.messages.last()).toHaveText("Quite sure.");
});

test("the list jumps back to a passage that is not loaded, at 400 px too", async ({
  page,
  visit,
  main,
  side,
  model,
  sideroom,
}) => {
  model.always = (reply) => reply.end("Noted.");
  const id = await sideroom.newSession();
  const notes = Array.from({ length: 40 }, (_, index) => `Note ${index}`);
  await sideroom.converse(id, ["The needle\nis here", ...notes, '/aside "needle is" What?']);
  await page.setViewportSize({ width: 400, height: 800 });
  await visit(`session=${id}`);
  await expect(main.messages).toHaveCount(50);
  await main.button("Asides 1").click();
  await side.button("needle is").click();
  await expect(main.messages.first()).toHaveText("The needle is here");
  await expect(main.messages.first()).toBeInViewport();
  await expect.poll(() => highlights(page)).toEqual(["The [needle\nis]"]);
});

test("a lost passage marks its message, and deleting the aside frees it", async ({
  page,
  open,
  main,
  side,
  exchange,
  sideroom,
}) => {
  const parentSessionId = await open();
  await exchange("How?", "```js\nlet a = 1;\n```");
  const messageId = (await sideroom.call("GET", `/sessions/${parentSessionId}`)).messages[0].id;
  for (const anchor of [{ messageId, exact: "never said" }, { exact: "let a" }]) {
    await sideroom.call("POST", "/remote/aside/create", { parentSessionId, anchor });
  }
  await expect.poll(() => highlights(page)).toEqual(["[let a]"]);
  const marked = main.root.locator(".passage.marked");
  await expect(marked).toHaveText("How?");
  await marked.click();
  await expect(side.button("never said")).toBeVisible();
  await side.button("Delete").click();
  await page
    .getByRole("dialog", { name: "Delete this aside for good?" })
    .getByRole("button", { name: "Delete" })
    .click();
  await expect(marked).toHaveCount(0);
});
