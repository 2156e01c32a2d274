import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, inEachLanguage, test } from "./support";

/** Lets each send reach the server, and loses the next `left` replies. It notes each send's key. */
async function loseReplies(page: Page, left: number) {
  const wire = { left, keys: [] as string[], answered: 0 };
  await page.route("**/api/sessions/*/messages", async (route) => {
    wire.keys.push(route.request().postDataJSON().key);
    const response = await route.fetch();
    if (wire.left-- > 0) return route.abort();
    await route.fulfill({ response });
    wire.answered++;
  });
  return wire;
}

test.beforeEach(({ model }) => {
  model.always = (reply) => reply.end("Hi.");
});

for (const where of ["an open session", "a new session"]) {
  test(`a message whose reply is lost counts once, in ${where}`, async ({
    page,
    open,
    visit,
    main,
    sideroom,
  }) => {
    await (where === "a new session" ? visit() : open());
    const wire = await loseReplies(page, 2);
    await main.send("Hello");
    await expect.poll(() => wire.answered).toBe(1);
    await expect(main.messages).toHaveText(["Hello", "Hi."]);
    await expect(main.box).toHaveValue("");

    await main.send("Hello");
    await expect(main.messages).toHaveText(["Hello", "Hi.", "Hello", "Hi."]);
    await expect(page.getByRole("alert")).toHaveCount(0);
    expect((await sideroom.call("GET", "/sessions")).sessions).toHaveLength(1);
  });
}

inEachLanguage(() => {
  test("a first message that comes back counts once if unchanged, after a restart too", async ({
    page,
    visit,
    main,
    sideroom,
    words,
  }) => {
    await visit();
    const wire = await loseReplies(page, Infinity);
    await main.send("Hello");
    await expect(page.getByText(words.unconfirmed)).toBeVisible();
    await expect(main.box).toHaveValue("Hello");

    wire.left = 0;
    await sideroom.restart();
    await page.reload();
    await expect(main.box).toHaveValue("Hello");
    await main.box.press("Enter");
    await main.send("Next");
    await expect(main.messages).toHaveText(["Hello", "Hi.", "Next", "Hi."]);
  });

  test("a command is not run again by a server that has restarted", async ({
    page,
    open,
    main,
    sideroom,
    words,
  }) => {
    await open({ mode: "full-access" });
    await page.route("**/api/sessions/*/messages", async (route) => {
      await route.fetch();
      await sideroom.restart();
      await route.abort();
    });
    await main.send("!echo ran >> log");
    await expect(main.root.getByRole("alert")).toHaveText(words.restartedDuringCommand);
    await expect(main.box).toHaveValue("!echo ran >> log");
    expect(readFileSync(join(sideroom.workspace, "log"), "utf8")).toBe("ran\n");
  });
});

test("a text that comes back and is changed is a new message", async ({ page, open, main }) => {
  await open();
  const wire = await loseReplies(page, Infinity);
  await main.send("Hello");
  await expect(main.box).toHaveValue("Hello");
  wire.left = 0;
  await main.send("Hello again");
  await expect(main.messages).toHaveText(["Hello", "Hi.", "Hello again", "Hi."]);
});

test("a reload between two tries keeps the text and its key", async ({ page, open, main }) => {
  await open();
  const wire = await loseReplies(page, Infinity);
  await main.send("Hello");
  await expect.poll(() => wire.keys.length).toBeGreaterThan(1);
  await page.reload();
  await expect(main.box).toHaveValue("Hello");
  wire.left = 0;
  await main.box.press("Enter");
  await main.send("Next");
  await expect(main.messages).toHaveText(["Hello", "Hi.", "Next", "Hi."]);
});

test("a reload keeps a message that waits for an earlier one", async ({ page, open, main }) => {
  await open();
  await page.route("**/api/sessions/*/messages", (route) => route.abort());
  await main.send("First");
  await main.send("Second");
  await page.reload();
  await expect(main.box).toHaveValue(/First/);
  await expect(main.box).toHaveValue(/Second/);
});

test("a command whose reply is lost runs once, and shows its output", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  await open({ mode: "full-access" });
  await loseReplies(page, 1);
  await main.send("!echo ran >> log; echo $((6 * 7))");
  await expect(main.root.locator(".note")).toContainText("42");
  expect(readFileSync(join(sideroom.workspace, "log"), "utf8")).toBe("ran\n");
  await expect(main.box).toHaveValue("");
});

test("a refused command is tried anew when it is sent again", async ({ open, main, sideroom }) => {
  await open();
  await main.send("/multi-folder add ~/later");
  await expect(main.root.getByRole("alert")).toContainText("does not exist");
  sideroom.folder("later");
  await main.button("Send").click();
  await expect(main.button("Folders 1")).toBeVisible();
});
