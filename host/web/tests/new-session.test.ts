import { expect, inEachLanguage, test } from "./support";

inEachLanguage(() => {
  test("what is picked stays with the draft, until its session starts", async ({
    page,
    visit,
    main,
    model,
    sideroom,
    words,
  }) => {
    const workspace = sideroom.folder("另一个");
    const picker = (label: string) => main.root.getByLabel(label, { exact: true });
    const folder = main.root.getByTitle(words.chooseFolder);
    await visit();
    await folder.click();
    await page.getByRole("textbox", { name: words.path }).fill(workspace);
    await page.keyboard.press("Enter");
    await expect(folder).toHaveText(workspace);
    await picker(words.mode).selectOption("read-only");
    await picker(words.effort).selectOption("high");
    await picker(words.model).selectOption(words.otherModel);
    await page.getByRole("dialog").getByRole("textbox").fill("openai/other");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden();
    await main.box.fill("你好");

    const check = async () => {
      await expect(main.box).toHaveValue("你好");
      await expect(folder).toHaveText(workspace);
      await expect(picker(words.mode)).toHaveValue("read-only");
      await expect(picker(words.effort)).toHaveValue("high");
      await expect(picker(words.model)).toHaveValue("openai/other");
    };
    await page.reload();
    await check();
    // Signing in again leads to an address that names no workspace.
    await page.goto("about:blank");
    await visit();
    await check();

    await main.box.press("Enter");
    const { request } = await model.asked("你好");
    expect(request).toMatchObject({ model: "other", reasoning_effort: "high" });
    const { sessions } = await sideroom.call("GET", "/sessions");
    expect(sessions).toMatchObject([{ workspace, posture: { mode: "read-only" } }]);

    await expect(page).toHaveURL(/#session=/);
    await visit();
    await expect(folder).toHaveText(sideroom.workspace);
    await expect(picker(words.mode)).toHaveValue("workspace-write");
    await expect(picker(words.model)).toHaveValue("openai/mock");
  });
});
