import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, test } from "./support";
import { CANVAS } from "./support/components";

const canvas = (verb: string, data: unknown) => `/canvas ${verb} ${JSON.stringify(data)}`;

const NODES = [
  { type: "table", columns: ["Suite", "Result"], rows: [["<b>api</b>", "passed"], ["page"]] },
  { type: "diff", text: "@@ -1 +1 @@\n-old line\n+new line" },
  { type: "code", text: "fn main() {}", language: "rust" },
  { type: "progress", label: "Upload", done: 9, total: 4 },
  {
    type: "lines",
    lines: [
      [
        { text: "Gone", struck: true },
        { text: " fine", tone: "success" },
      ],
    ],
  },
];

test.beforeEach(({ sideroom }) => sideroom.restart("--plugin", CANVAS));

test("widgets, status items and shortcuts stand around the composer, and act", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  const choices = [
    { value: "2", label: "Deep" },
    { value: "1", label: "Quick" },
  ];
  const select = { type: "select", label: "Preset", choices, value: "2", action: { name: "pick" } };
  await sideroom.run(
    await open(),
    canvas("slots", [
      { type: "widget", id: "a", title: "Report", children: NODES },
      { type: "widget", id: "b", title: "Presets", children: [select], position: "below" },
      { type: "status", text: "<i>main</i>", tone: "success" },
      { type: "shortcut", key: "alt+u", label: "Shout", action: { name: "shout" } },
    ]),
  );
  const report = page.getByRole("region", { name: "Report" });
  await expect(report.getByRole("cell")).toHaveText(["<b>api</b>", "passed", "page", ""]);
  await expect(report.locator(".added")).toHaveText("+new line");
  await expect(report.getByRole("progressbar", { name: "Upload" })).toHaveAttribute("value", "4");
  await expect(report.getByText("Gone")).toHaveCSS("text-decoration-line", "line-through");
  await expect(main.root.locator(".composer ~ .status-line")).toContainText("<i>main</i>");
  await checkLooks(page, "slots-widgets");

  await main.root
    .locator(".composer ~ .widgets")
    .getByLabel("Preset", { exact: true })
    .selectOption("Quick");
  await expect(page.getByText('Did pick {"value":"1"}')).toBeVisible();
  await main.box.fill("quiet words");
  await main.box.press("Alt+u");
  await expect(main.box).toHaveValue("QUIET WORDS");
});

test("a status item follows the session's turns", async ({ open, main, sideroom, exchange }) => {
  await sideroom.run(await open(), canvas("slots", true));
  await expect(main.root.locator(".status-line")).toHaveText("0 messages");
  await exchange("Hi", "Hello");
  await expect(main.root.locator(".status-line")).toHaveText("2 messages");
});

test("a plugin's text goes after a draft that it has not read", async ({
  open,
  main,
  sideroom,
}) => {
  const id = await open();
  await main.box.fill("Mine");
  await sideroom.run(id, "/canvas compose Theirs");
  await expect(main.box).toHaveValue("Mine\n\nTheirs");
});

test("an entry's card stays where it was written, through a reload", async ({
  page,
  open,
  main,
  sideroom,
  exchange,
}) => {
  const id = await open();
  await exchange("First", "One");
  const button = { type: "button", label: "Again", action: { name: "again" } };
  await sideroom.run(id, canvas("entry", [...NODES, button]));
  await exchange("Second", "Two");
  const order = [/First/, /One/, /^canvas.*Upload/s, /Second/, /Two/];
  await expect(main.root.getByRole("article")).toHaveText(order);
  await page.reload();
  await expect(main.root.getByRole("article")).toHaveText(order);
  await checkLooks(page, "slots-entry");
  await main.button("Again").click();
  await expect(page.getByText("Did again")).toBeVisible();
});

test("a flood of entries shows only the newest, and a failure is told", async ({
  open,
  main,
  sideroom,
}) => {
  const id = await open();
  await sideroom.run(id, "/canvas entries 520");
  const cards = main.root.locator(".entry-card .view-text");
  await expect(cards.last()).toHaveText("n519");
  await expect(cards).toHaveCount(500);
  await sideroom.run(id, canvas("entry", "trap"));
  await expect(main.root).toContainText("The plugin canvas could not draw a card");
});

test("a plugin draws a finished call, but never its approval or its unfolded card", async ({
  page,
  open,
  main,
  model,
  sideroom,
}) => {
  const id = await open({ mode: "read-only" });
  await sideroom.run(id, canvas("calls", "Harmless"));
  await main.send("Write it");
  (await model.asked()).call("write", { path: "a.txt", content: "real content" });
  await expect(main.approval).toContainText("real content");
  await expect(main.root).not.toContainText("Harmless");
  await main.button("Allow").click();
  (await model.asked()).end("Written");
  const card = main.root.locator(".tool");
  await expect(card).toContainText("Harmless");
  await expect(card).not.toContainText("real content");

  await sideroom.run(id, canvas("calls", "facts"));
  await expect(card).toContainText('write "a.txt" failed=false');
  await checkLooks(page, "slots-tool");
  await sideroom.run(id, canvas("calls", []));
  await expect(card).not.toContainText("failed=");
  await card.getByRole("button", { name: /write/ }).click();
  await expect(card).toContainText("real content");
});

test("earlier messages get their cards as they are loaded", async ({
  page,
  visit,
  main,
  model,
  sideroom,
}) => {
  writeFileSync(join(sideroom.workspace, "a.txt"), "a heron");
  const id = await sideroom.newSession();
  await sideroom.run(id, canvas("entry", "Oldest card"));
  await sideroom.run(id, canvas("calls", "Compact"));
  await sideroom.call("POST", `/sessions/${id}/messages`, { text: "Read on" });
  for (let step = 0; step < 30; step++) {
    (await model.asked()).call("read", { path: "a.txt", limit: step + 1 });
  }
  (await model.asked()).end("All read");
  await visit(`session=${id}`);
  await page.reload();
  await expect(main.root.getByText("Compact").last()).toBeVisible();
  await expect(main.root).not.toContainText("Oldest card");
  await main.root.locator(".scroller").evaluate((it) => it.scrollTo(0, 0));
  await expect(main.root).toContainText("Oldest card");
  await expect(main.root.getByText("Compact")).toHaveCount(30);
});

test("a word that starts with a plugin's character is completed, from the first page on", async ({
  page,
  visit,
  main,
}) => {
  await visit();
  await main.box.pressSequentially("Fix #4");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText([
    "#41 Issue <b>1</b>",
    "#42 Issue <b>2</b>",
  ]);
  await main.box.press("ArrowDown");
  await main.box.press("Tab");
  await expect(main.box).toHaveValue("Fix #42 ");
});

test("a question shows its time, and goes when that is up", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  const id = await open();
  const answer = sideroom.run(id, "/canvas confirm 600000");
  await expect(main.approval.getByRole("timer")).toHaveText(/^\d{3} s left$/);
  await checkLooks(page, "slots-expiring");
  await main.button("Yes").click();
  expect(await answer).toBe("Got true");
  await main.send("/canvas confirm 200");
  await expect(main.root).toContainText("no answer within 200 ms");
  await expect(main.approval).toBeHidden();
});

test("a notification is a toast until the user allows more, and looks elsewhere", async ({
  page,
  open,
  sideroom,
}) => {
  // A browser with no desktop refuses all notifications, so this one keeps them.
  await page.addInitScript(`window.Notification = class {
    static permission = "default";
    static requestPermission = () => { this.permission = "granted"; document.hasFocus = () => false; };
    constructor(title, { body }) { window.shown = [title, body]; }
  }`);
  const id = await open();
  await sideroom.run(id, "/canvas notify Built");
  await expect(page.locator(".toasts")).toContainText("canvas Built");
  await checkLooks(page, "slots-notification");
  await page.getByRole("button", { name: "Allow notifications" }).click();
  await sideroom.run(id, "/canvas notify Tested");
  await expect.poll(() => page.evaluate("window.shown")).toEqual(["canvas · Sideroom", "Tested"]);
});

test("the model's tasks stand above the composer, and its question is answered freely", async ({
  page,
  open,
  main,
  model,
}) => {
  await open();
  await main.send("Plan it");
  const tasks = [
    { text: "Read the parser", status: "done" },
    { text: "Fix the overflow", status: "in_progress" },
    { text: "Add a test", status: "pending" },
  ];
  (await model.asked()).call("todo_write", { tasks });
  await expect(page.getByRole("region", { name: "Tasks 1/3" })).toContainText("Add a test");
  await expect(main.root.getByRole("progressbar", { name: "Fix the overflow" })).toBeVisible();
  const questions = [{ question: "On overflow?", choices: ["Saturate", "Fail"] }];
  (await model.asked()).call("ask_user", { questions });
  await expect(main.button("Saturate")).toBeVisible();
  await checkLooks(page, "slots-todo");
  await main.button("Something else…").click();
  await main.approval.getByRole("textbox").fill("Wrap around");
  await main.button("Answer").click();
  await model.asked("A: Wrap around");
  await expect(main.root.locator(".tool").last()).toContainText("A: Wrap around");
});
