// The page's clock stands still during each gesture, so a slow machine cannot make two of it.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { expect, inEachLanguage, test } from "./support";
import { component, manifest, PROBE } from "./support/components";

/** Longer than any gesture. */
const A_PAUSE_MS = 600;

test.use({ hasTouch: true });
test.beforeEach(({ page }) => page.clock.install());

async function withClockStopped(page: Page, action: () => Promise<unknown>) {
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 5000);
  await action();
  await page.clock.runFor(A_PAUSE_MS);
  await page.clock.resume();
}

async function centreOf(control: Locator) {
  await control.hover();
  const box = await control.boundingBox();
  if (!box) throw new Error("the control is not on the screen");
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Checks that a second press there would land on this control. */
const expectAt = (control: Locator, { x, y }: { x: number; y: number }) =>
  expect
    .poll(() =>
      control.evaluate((it, [x, y]) => it.contains(document.elementFromPoint(x, y)), [
        x,
        y,
      ] as const),
    )
    .toBe(true);

/** Each presses `control` twice, and between the presses waits for the page to change. */
type Gesture = (control: Locator, changed: () => Promise<unknown>) => Promise<void>;

const byPointer =
  (press: (page: Page, x: number, y: number, count: number) => Promise<void>): Gesture =>
  async (control, changed) => {
    const point = await centreOf(control);
    await withClockStopped(control.page(), async () => {
      await press(control.page(), point.x, point.y, 1);
      await changed();
      await expectAt(control, point);
      await press(control.page(), point.x, point.y, 2);
    });
  };

const byKey =
  (key: string, { isHeld = false } = {}): Gesture =>
  async (control, changed) => {
    const { keyboard } = control.page();
    await control.focus();
    await withClockStopped(control.page(), async () => {
      await keyboard.down(key);
      if (!isHeld) await keyboard.up(key);
      await changed();
      if (isHeld) await control.page().clock.runFor(A_PAUSE_MS);
      await keyboard.press(key);
    });
  };

const doubleClick = byPointer(async ({ mouse }, _x, _y, clickCount) => {
  await mouse.down({ clickCount });
  await mouse.up({ clickCount });
});

const GESTURES: Record<string, Gesture> = {
  "a double click": doubleClick,
  "two clicks that the system does not join": byPointer(({ mouse }, x, y) => mouse.click(x, y)),
  "a double tap": byPointer(({ touchscreen }, x, y, count) => touchscreen.tap(x + count, y)),
  "a doubled Enter": byKey("Enter"),
  "a held Enter": byKey("Enter", { isHeld: true }),
  "a doubled Space": byKey("Space"),
};

/** Counts the requests to this path inside the page, so that none is missed while on its way. */
async function watch(page: Page, path: string) {
  await page.addInitScript((path) => {
    const send = fetch;
    window.fetch = (request, ...rest) => {
      const isCounted = request instanceof Request && request.url.includes(path);
      if (isCounted) sessionStorage.count = Number(sessionStorage.count ?? 0) + 1;
      return send(request, ...rest);
    };
  }, path);
  return () => page.evaluate(() => Number(sessionStorage.count));
}

inEachLanguage((locale) => {
  test("each gesture allows one approval, and leaves the next and the draft alone", async ({
    page,
    open,
    main,
    model,
    sideroom,
    words,
  }) => {
    // With the transcript full, each approval comes to the same place.
    await page.setViewportSize({ width: 900, height: 480 });
    const answers = await watch(page, "/api/approvals/");
    await open({ mode: "read-only" });
    await main.send("Write\n".repeat(15));
    await main.box.fill("草稿");
    const ask = async (number: number) => {
      (await model.asked()).call("write", { path: `${number}.txt`, content: "a" });
      await expect(main.approval).toContainText(`${number}.txt`);
    };
    let number = 0;
    await ask(number);
    for (const [name, gesture] of Object.entries(GESTURES)) {
      await gesture(main.button(words.allow), () => ask(++number));
      expect(await answers(), name).toBe(number);
      await expect(main.box, name).toHaveValue("草稿");
      await expect(main.button(words.allow), name).not.toBeFocused();
    }
    await main.button(words.deny).click();
    await model.asked("The user said no");
    expect(existsSync(join(sideroom.workspace, `${number}.txt`))).toBe(false);
  });

  test("a double click answers one question of two", async ({ open, main, sideroom, words }) => {
    await sideroom.restart("--plugin", PROBE);
    const id = await open();
    const first = sideroom.run(id, "/probe confirm 一?");
    await expect(main.approval).toContainText("一?");
    const second = sideroom.run(id, "/probe confirm 二?");
    await expect(main.approval).toHaveCount(2);
    await doubleClick(main.button(words.yes).first(), () => expect(main.approval).toHaveCount(1));
    await main.button(words.no).click();
    expect([await first, await second]).toEqual(["Got true", "Got false"]);
  });

  test("a double click takes back one queued message", async ({
    page,
    open,
    main,
    model,
    words,
  }) => {
    const requests = await watch(page, "/queue/");
    await open();
    await main.send("Go");
    await model.asked("Go");
    for (const text of ["一", "二", "三"]) await main.send(text, "Alt+Enter");
    await expect(main.cards).toHaveCount(3);
    await doubleClick(main.button(words.takeBack).last(), () => expect(main.cards).toHaveCount(2));
    expect(await requests()).toBe(1);
    await expect(main.cards).toHaveText(["一", "二"]);
  });

  test("each gesture on a plugin's button removes one row", async ({
    page,
    visit,
    main,
    side,
    sideroom,
  }) => {
    const [folders, remove] = locale === "en-US" ? ["Folders", "Remove"] : ["工作目录", "移除"];
    const acts = await watch(page, "/act");
    const total = Object.keys(GESTURES).length + 1;
    for (let index = 0; index < total; index++) {
      const folder = { workspace: sideroom.workspace, path: sideroom.folder(`folder-${index}`) };
      await sideroom.call("POST", "/remote/multiFolder/add", folder);
    }
    await visit();
    await main.button(`${folders} ${total}`).click();
    let left = total;
    for (const [name, gesture] of Object.entries(GESTURES)) {
      await gesture(side.button(remove).first(), () =>
        expect(side.button(remove)).toHaveCount(--left),
      );
      expect(await acts(), name).toBe(total - left);
    }
    await expect(side.root).toBeFocused();
  });

  test("each gesture sends a side answer to the main conversation once", async ({
    page,
    open,
    main,
    side,
    model,
  }) => {
    const acts = await watch(page, "/act");
    await open();
    await main.send("/side Why?");
    (await model.asked("Why?")).end("因为。");
    await expect(side.root.locator(".usage")).toBeVisible();
    const send = side.button(locale === "en-US" ? "Send to main" : "发送到主对话");
    let count = 0;
    for (const [name, gesture] of Object.entries(GESTURES)) {
      await gesture(send, () => expect(send).toHaveAttribute("aria-busy", "false"));
      expect(await acts(), name).toBe(++count);
    }
  });

  test("a double click rolls back once", async ({ page, visit, main, sideroom, words }) => {
    const rollbacks = await watch(page, "/rollback");
    const source = join(sideroom.root, "notes.wasm");
    await visit("plugins");
    writeFileSync(source, component(manifest("1.0.0", 'permissions = ["notices"]')));
    await main.root.getByRole("textbox").fill(source);
    await page.keyboard.press("Enter");
    await main.button(words.allow).click();
    await expect(main.button(words.update)).toBeVisible();
    writeFileSync(source, component(manifest("2.0.0", 'permissions = ["notices"]')));
    await main.button(words.update).click();
    const back = (version: string) => main.button(words.rollBack(version));
    await doubleClick(back("1.0.0").or(back("2.0.0")), () => expect(back("2.0.0")).toBeVisible());
    expect(await rollbacks()).toBe(1);
  });
});

test("a click does not land on a control that has only just come under the pointer", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  await sideroom.restart("--plugin", PROBE);
  const id = await open();
  void sideroom.run(id, "/probe confirm One?");
  await expect(main.approval).toContainText("One?");
  const [first] = (await sideroom.call("GET", "/approvals")).approvals;
  const second = sideroom.run(id, "/probe confirm Two?");
  await expect(main.approval).toHaveCount(2);
  const point = await centreOf(main.button("Yes").first());
  await withClockStopped(page, async () => {
    await sideroom.call("POST", `/approvals/${first.id}`, { allow: true });
    await expect(main.approval).toHaveCount(1);
    await expectAt(main.button("Yes"), point);
    await page.mouse.click(point.x, point.y);
  });
  await main.button("No").click();
  expect(await second).toBe("Got false");
});

test("quick use on purpose works with no pause at all", async ({ page, open, main, model }) => {
  await open({ mode: "read-only" });
  await main.send("Write");
  (await model.asked()).think("Hm.").call("write", { path: "a.txt", content: "a" });
  await expect(main.approval).toBeVisible();
  const { keyboard, mouse } = page;
  await withClockStopped(page, async () => {
    await main.button("Thinking").dblclick();
    await expect(main.button("Thinking")).toHaveAttribute("aria-expanded", "false");
    await mouse.down();
    await mouse.up();
    await expect(main.button("Thinking")).toHaveAttribute("aria-expanded", "true");

    // The pointer moves to the next button.
    await main.button("Allow").click();
    (await model.asked("Wrote")).call("write", { path: "b.txt", content: "b" });
    await expect(main.approval).toContainText("b.txt");
    await main.button("Deny").click();
    (await model.asked("The user said no")).call("write", { path: "c.txt", content: "c" });
    await expect(main.approval).toContainText("c.txt");

    // Enter takes a completion, and then sends it.
    await main.box.pressSequentially("/mul");
    await keyboard.press("Enter");
    await keyboard.press("Enter");
    await expect(main.root.locator(".note")).toContainText("/multi-folder");

    await keyboard.down("Shift");
    for (let repeat = 0; repeat < 3; repeat++) await keyboard.down("Enter");
    await expect(main.box).toHaveValue("\n\n\n");
  });
});

test("a held Escape stops the turn, and leaves the panel open", async ({
  page,
  open,
  main,
  side,
  model,
}) => {
  await open();
  await main.send("/side Why?");
  await model.asked("Why?");
  await expect(side.button("Stop")).toBeVisible();
  await side.box.focus();
  await page.keyboard.down("Escape");
  await expect(side.button("Stop")).toBeHidden();
  await page.keyboard.press("Escape");
  await expect(side.box).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(side.root).toBeHidden();
});
