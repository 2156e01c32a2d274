import { checkLooks, expect, test } from "./support";

test("the token leaves the address, and a missing or stale one asks to sign in", async ({
  page,
  main,
  sideroom,
}) => {
  await page.goto(sideroom.origin);
  await expect(page.getByRole("heading")).toHaveText("Sign in to Sideroom");
  await page.goto(`${sideroom.origin}/#token=${sideroom.token}`);
  await main.box.fill("a draft");
  await expect(page).toHaveURL(`${sideroom.origin}/`);

  await sideroom.stop();
  sideroom.token = "new+token";
  await sideroom.start();
  await expect(page.getByRole("alert")).toContainText("no longer works");
  await checkLooks(page, "sign-in");
  await page.getByRole("textbox").fill(`${sideroom.origin}/#token=new%2Btoken`);
  await page.keyboard.press("Enter");
  await expect(main.box).toHaveValue("a draft");
  await expect(main.button("Folders")).toBeVisible();
});

test.describe("with no model", () => {
  test.use({ hasModel: false });

  test("a first launch says how to add one, and works offline", async ({
    page,
    visit,
    main,
    sideroom,
  }) => {
    await visit();
    await expect(page.getByRole("region", { name: "Add a model" })).toContainText(sideroom.home);
    await checkLooks(page, "first-launch");
    await main.send("Hello");
    await expect(main.messages).toHaveText(["Hello", /offline/]);
  });
});

test("a session starts with the chosen folder and mode, and a refused one is not made", async ({
  page,
  visit,
  main,
  model,
  sideroom,
}) => {
  const workspace = sideroom.folder("other");
  await visit();
  await main.root.getByTitle("Choose a folder").click();
  await page.getByRole("textbox", { name: "Path" }).fill("~/ot");
  const offered = page.locator(".folder-list button");
  await expect(offered).toHaveText(["Parent folder", "other"]);
  await offered.last().click();
  await checkLooks(page, "folder-picker");
  await page.getByRole("button", { name: "Use this folder" }).click();
  await main.root.getByLabel("Mode", { exact: true }).selectOption("Read-only");
  await main.send("/nothing");
  await expect(main.root.getByRole("alert")).toContainText("unknown command");
  await expect(main.box).toHaveValue("/nothing");
  await checkLooks(page, "new-session");
  await main.send("Hello");
  await model.asked("Hello");
  const { sessions } = await sideroom.call("GET", "/sessions");
  expect(sessions).toMatchObject([{ workspace, posture: { mode: "read-only" } }]);
});

test("sessions are listed by workspace, searched, renamed and deleted", async ({
  page,
  visit,
  model,
  sideroom,
}) => {
  model.always = (reply) => reply.end(reply.history.includes("Birds") ? "A heron." : "A pike.");
  await sideroom.converse(await sideroom.newSession(), ["Birds"]);
  await visit();
  const nav = page.getByRole("navigation");
  await sideroom.converse(await sideroom.newSession({ workspace: sideroom.folder("lake") }), [
    "Fish",
  ]);
  await expect(nav.getByRole("heading")).toHaveText(["lake", "project"]);

  await page.keyboard.press("Control+k");
  await expect(nav.getByRole("searchbox")).toBeFocused();
  await page.keyboard.type("heron");
  const rows = nav.getByRole("listitem");
  await expect(rows).toHaveText([/Birds/]);
  await rows.click();
  await rows.getByRole("button", { name: "Rename" }).click();
  await page.keyboard.type("<Waders>");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<Waders>");

  const address = page.url();
  await rows.hover();
  await rows.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByTitle("Choose a folder")).toHaveText(sideroom.workspace);
  await nav.getByRole("searchbox").clear();
  await expect(rows).toHaveText([/Fish/]);
  await rows.click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Fish");
  await page.keyboard.press("Control+Shift+O");
  await expect(page.getByTitle("Choose a folder")).toHaveText(/lake$/);
  await page.goto(address);
  await expect(page.getByRole("heading", { level: 1 })).toContainText("has been deleted");
});

test("a session moves to the top of the list with each turn", async ({
  page,
  visit,
  model,
  sideroom,
}) => {
  model.always = (reply) => reply.end("Noted.");
  const birds = await sideroom.newSession();
  await sideroom.converse(birds, ["Birds"]);
  await sideroom.converse(await sideroom.newSession(), ["Fish"]);
  await visit();
  const rows = page.getByRole("navigation").getByRole("listitem");
  await expect(rows).toHaveText([/Fish/, /Birds/]);
  await sideroom.converse(birds, ["More"]);
  await expect(rows).toHaveText([/Birds/, /Fish/]);
  await sideroom.converse(await sideroom.newSession(), ["Frogs"]);
  await expect(rows).toHaveText([/Frogs/, /Birds/, /Fish/]);
});

test("at 400 px the sessions open over the page, and close on a choice", async ({
  page,
  open,
  exchange,
}) => {
  await page.setViewportSize({ width: 400, height: 800 });
  await open();
  await exchange("Birds", "A heron.");
  await expect(page.getByRole("navigation")).toBeHidden();
  await page.getByRole("button", { name: "Show the sessions" }).click();
  await checkLooks(page, "drawer");
  await page.getByRole("link", { name: "Birds" }).click();
  await expect(page.getByRole("navigation")).toBeHidden();
});

test("a disabled guest's controls vanish, and come back", async ({
  page,
  visit,
  open,
  main,
  side,
  model,
  exchange,
  sideroom,
}) => {
  const id = await open();
  await exchange("How?", "Use the cache.");
  await main.send('/aside "cache" Which?');
  (await model.asked("Which?")).end("This one.");
  const controls = page.getByRole("button", { name: /Aside/ });
  await expect(side.messages).toHaveText(["Which?", "This one."]);
  await expect(controls).toHaveCount(4);

  await sideroom.call("POST", "/plugins/aside/disable");
  await expect(controls).toHaveCount(0);
  await expect(side.root).toBeHidden();
  await expect.poll(() => page.evaluate(() => CSS.highlights.get("marked")?.size)).toBe(0);
  await main.box.fill("/");
  await expect(page.getByRole("listbox")).toContainText("/btw");
  await expect(page.getByRole("listbox")).not.toContainText("/aside");

  await page.getByRole("link", { name: "Plugins" }).click();
  const card = page.getByRole("region", { name: "aside", exact: true });
  await expect(card).toContainText("read, fork and write to the session");
  await card.getByRole("button", { name: "Log" }).click();
  await expect(card).toContainText("It has logged nothing.");
  await checkLooks(page, "plugins");
  await card.getByRole("switch", { checked: false }).click();
  await expect(card.getByRole("switch")).toBeChecked();
  await visit(`session=${id}`);
  await expect(controls).toHaveCount(4);
});

test("the language and theme can be chosen, and the plugins follow", async ({
  page,
  open,
  main,
  side,
}) => {
  await open();
  await main.button("Side Chat").click();
  await page.getByLabel("Language").selectOption("中文");
  await expect(page.getByRole("tab")).toContainText(["旁注", "工作目录", "侧边对话"]);
  await expect(side.button("发送")).toBeVisible();
  await checkLooks(page, "chinese");
  await page.emulateMedia({ colorScheme: "light" });
  await page.getByLabel("主题").selectOption("深色");
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
