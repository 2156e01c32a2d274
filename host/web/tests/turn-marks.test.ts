import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, inEachLanguage, test } from "./support";
import type { Sideroom } from "./support/sideroom";

/** Kills the server once it has saved this streamed text, and starts it again. */
async function crashAfterSaving(sideroom: Sideroom, text: string) {
  const isSaved = () =>
    readdirSync(sideroom.home)
      .filter((name) => name.endsWith("-wal"))
      .some((name) => readFileSync(join(sideroom.home, name)).includes(text));
  await expect.poll(isSaved).toBe(true);
  // A write waits for the one before it, so the save is whole once this is answered.
  await sideroom.newSession();
  await sideroom.stop("SIGKILL");
  await sideroom.start();
}

inEachLanguage((locale) => {
  for (const where of ["main", "side"] as const) {
    test(`each turn of the ${where} conversation keeps how it ended`, async ({
      page,
      open,
      main,
      side,
      model,
      words,
    }) => {
      const chat = where === "main" ? main : side;
      await open();
      await main.send(where === "main" ? "一" : "/side 一");
      (await model.asked("一")).say("Half");
      await expect(chat.messages).toHaveText(["一", "Half"]);
      await chat.button(words.stop).click();
      await expect(chat.marks).toHaveText([words.stopped]);
      await expect(chat.button(words.retry)).toBeHidden();

      await chat.send("二");
      (await model.asked("二")).say("Too lo").finish("length");
      await expect(chat.marks).toHaveCount(2);
      await chat.send("三");
      (await model.asked("三")).think("No.").finish("content_filter");
      await expect(chat.marks).toHaveCount(3);
      await chat.send("四");
      (await model.asked("四")).call("glob", { pattern: "*" });
      (await model.asked()).fail(401, "the <b>key</b> is wrong");
      await expect(chat.button(words.retry)).toBeVisible();
      await checkLooks(page, `marks-${where}-${locale}`);
      await chat.send("五");
      const reply = (await model.asked("五")).say("Whole");

      const rows = chat.root.locator("article .plain, article .markdown, .tool strong, .note");
      const check = async () => {
        await expect(rows).toHaveText([
          ...["一", "Half", words.stopped],
          ...["二", "Too lo", words.cutShort["output-limit"]],
          ...["三", words.cutShort.refused],
          ...["四", "glob", new RegExp(`^${words.failed("")}.*the <b>key</b> is wrong`)],
          ...["五", "Whole"],
        ]);
        await expect(chat.button(words.retry)).toBeHidden();
        await expect(chat.root).not.toContainText(words.emptyAnswer);
      };
      await check();
      await page.reload();
      await check();
      reply.end();
      await expect(chat.button(words.stop)).toBeHidden();
      await check();
      await page.reload();
      await check();
    });

    test(`Retry goes on after a failure in the ${where} conversation`, async ({
      page,
      open,
      main,
      side,
      model,
      words,
    }) => {
      const chat = where === "main" ? main : side;
      await open();
      await main.send(where === "main" ? "找" : "/side 找");
      (await model.asked("找")).call("glob", { pattern: "*" });
      (await model.asked()).fail(401, "first fault");
      await expect(chat.marks).toHaveText([/first fault/]);
      await page.reload();
      await chat.button(words.retry).click();
      await expect(chat.box).toBeFocused();
      (await model.asked()).fail(401, "second fault");
      await expect(chat.marks).toHaveText([/second fault/]);
      await chat.button(words.retry).click();
      (await model.asked()).end("没有。");
      await expect(chat.messages).toHaveText(["找", "没有。"]);
      await expect(chat.marks).toHaveText([/second fault/]);
      await expect(chat.button(words.retry)).toBeHidden();
    });
  }

  test("a queued message that fails at once marks no other, and is retried until taken back", async ({
    open,
    main,
    model,
    words,
  }) => {
    await open();
    await main.send("一");
    const first = await model.asked("一");
    for (const text of ["二", "三"]) await main.send(text, "Alt+Enter");
    await expect(main.cards).toHaveCount(2);
    first.end("One.");
    (await model.asked("二")).fail(401, "the key is wrong");
    await main.button(words.retry).click();
    (await model.asked("二")).end("Two.");
    const last = await model.asked("三");
    await expect(main.messages).toHaveText(["一", "One.", "二", "Two.", "三"]);
    await expect(main.marks).toHaveCount(0);

    last.fail(401, "the key is wrong");
    await expect(main.button(words.retry)).toBeVisible();
    await main.button(words.takeBack).click();
    await expect(main.button(words.retry)).toBeHidden();
  });

  test("a kill during an answer keeps its text, and marks the turn", async ({
    page,
    open,
    main,
    model,
    sideroom,
    words,
  }) => {
    await open();
    await main.send("Tell");
    (await model.asked()).say("从前有座山");
    await crashAfterSaving(sideroom, "从前有座山");
    const check = async () => {
      await expect(main.marks).toHaveText([words.interrupted]);
      await expect(main.messages).toHaveText(["Tell", "从前有座山"]);
      await expect(main.button(words.stop)).toBeHidden();
      await expect(main.root).not.toContainText(words.emptyAnswer);
    };
    await check();
    await page.reload();
    await check();

    await main.button(words.retry).click();
    const reply = await model.asked();
    expect(reply.history).toContain("从前有座山");
    reply.end("山里有座庙");
    await expect(main.messages).toHaveText(["Tell", "从前有座山", "山里有座庙"]);
    await expect(main.marks).toHaveText([words.interrupted]);
  });

  test("a kill during a command leaves no card waiting", async ({
    page,
    open,
    main,
    model,
    sideroom,
    words,
  }) => {
    await open();
    await main.send("Run");
    // It prints what its own text does not hold, and ends with the workspace at the latest.
    const command = `echo started-$((6 * 7)); while [ -d ${sideroom.workspace} ]; do sleep 0.1; done`;
    (await model.asked()).say("I will run it.").call("bash", { command });
    await crashAfterSaving(sideroom, "started-42");
    const check = async () => {
      await expect(main.marks).toHaveText([words.interrupted]);
      await expect(main.root.locator(".tool-state")).toHaveAccessibleName(words.toolStates.failed);
      await expect(main.root.locator(".tool-output")).toHaveText(/Outcome unknown.*started-42/s);
      await expect(main.button(words.retry)).toBeVisible();
      await expect(main.root).not.toContainText(words.emptyAnswer);
    };
    await check();
    await page.reload();
    await check();
    await checkLooks(page, `interrupted-${locale}`);
  });

  test("a kill before any text marks the turn in a side conversation too", async ({
    page,
    open,
    main,
    side,
    model,
    exchange,
    sideroom,
    words,
  }) => {
    await open();
    await exchange("How?", "With care.");
    await main.send('/aside "With care" 为什么?');
    await model.asked("为什么?");
    await expect(side.button(words.stop)).toBeVisible();
    await sideroom.stop("SIGKILL");
    await sideroom.start();
    await expect(side.marks).toHaveText([words.interrupted]);
    await page.reload();
    await expect(side.marks).toHaveText([words.interrupted]);
    await expect(side.root).not.toContainText(words.emptyAnswer);
    await side.button(words.retry).click();
    (await model.asked("为什么?")).end("因为。");
    await expect(side.messages).toHaveText(["为什么?", "因为。"]);
    await expect(main.marks).toHaveCount(0);
  });
});
