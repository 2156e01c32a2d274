import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inEachLanguage, test } from "./support";

inEachLanguage(() => {
  test("calls that overlap each show as running until their result, also after a reload", async ({
    page,
    open,
    main,
    model,
    words,
  }) => {
    const check = async (...states: (keyof typeof words.toolStates)[]) => {
      const shown = () =>
        main.root.locator(".tool-state").evaluateAll((all) => all.map((it) => it.ariaLabel));
      const expected = states.map((state) => words.toolStates[state]);
      await expect.poll(shown).toEqual(expected);
      await page.reload();
      await expect.poll(shown).toEqual(expected);
    };
    await open();
    await main.send("Look around");
    (await model.asked()).callAll(
      ["delegate", { task: "Count the herons" }],
      ["delegate", { task: "Count the pikes" }],
      ["write", { path: "counts.txt", content: "" }],
    );
    const [herons, pikes] = [await model.asked("the herons"), await model.asked("the pikes")];
    await check("running", "running", "waiting");
    herons.end("Two.");
    await check("done", "running", "waiting");
    pikes.end("Three.");
    await check("done", "done", "done");
  });

  test("Stop ends a shell command, from the first page on", async ({
    visit,
    main,
    sideroom,
    words,
  }) => {
    await visit();
    await main.root.getByLabel(words.mode, { exact: true }).selectOption("full-access");
    await main.send("!until [ -e go ]; do sleep 0.05; done; touch survived");
    await expect(main.button(words.stop)).toBeVisible();
    await expect(main.root.getByRole("radiogroup")).toBeHidden();
    await main.button(words.stop).click();
    await expect(main.button(words.stop)).toBeHidden();
    await expect(main.root.getByText(words.working)).toBeHidden();

    writeFileSync(join(sideroom.workspace, "go"), "");
    await main.send("!sleep 0.2; echo $((6 * 7))");
    await expect(main.root.locator(".note").last()).toContainText("42");
    expect(existsSync(join(sideroom.workspace, "survived"))).toBe(false);
  });
});

test("Esc ends a slash command", async ({ open, main, model, exchange }) => {
  await open();
  await exchange("Birds", "A heron.");
  await exchange("Fish", "A pike.");
  await main.send("/compact");
  await model.asked();
  await expect(main.button("Stop")).toBeVisible();
  await main.box.press("Escape");
  await expect(main.button("Stop")).toBeHidden();
  await expect(main.root.getByRole("alert")).toHaveText("/compact was stopped");
});
