import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, test } from "./support";

test("a change waits for approval in place, also across a reload", async ({
  page,
  open,
  main,
  model,
  sideroom,
}) => {
  const file = join(sideroom.workspace, "notes.txt");
  writeFileSync(file, "one\ntwo\nthree\n");
  await open({ mode: "read-only" });
  await main.send("Change the second line");
  (await model.asked())
    .think("It is in notes.txt.")
    .say("I will edit the file.")
    .call("edit", { path: "notes.txt", old_text: "two", new_text: "2" });
  await expect(main.approval).toContainText("-two\n+2");
  await expect(page).toHaveTitle(/Waiting for you/);

  await page.reload();
  await main.send("yes", "Alt+Enter");
  await expect(main.cards).toHaveText(["yes"]);
  await expect(main.root.getByText("It is in notes.txt.")).toBeHidden();
  await main.button("Thinking").click();
  await expect(main.root.getByText("It is in notes.txt.")).toBeVisible();
  await checkLooks(page, "approval");
  expect(readFileSync(file, "utf8")).toBe("one\ntwo\nthree\n");

  await main.button("Allow").click();
  (await model.asked("Replaced")).end("Changed.");
  await expect(main.root.locator(".tool .diff")).toHaveText(
    "@@ -1,3 +1,3 @@\n one\n-two\n+2\n three",
  );
  await expect(main.approval).toBeHidden();
  expect(readFileSync(file, "utf8")).toBe("one\n2\nthree\n");
});

test("a denied call changes nothing, and its approval hides no character", async ({
  open,
  main,
  model,
  sideroom,
}) => {
  await open({ mode: "read-only" });
  await main.send("Write it");
  (await model.asked()).call("write", { path: "new.txt", content: "a\u202eb\x1b[2K\u200e👩‍💻" });
  await expect(main.approval).toContainText("+a\\u{202e}b\\u{1b}[2K\\u{200e}👩‍💻");
  await main.button("Deny").click();
  (await model.asked("The user said no")).end("Fine.");
  await expect(main.root.getByRole("img", { name: "Failed" })).toBeVisible();
  expect(existsSync(join(sideroom.workspace, "new.txt"))).toBe(false);
});

test("a command's output shows while it runs", async ({ page, open, main, model, sideroom }) => {
  await open({ mode: "full-access" });
  await main.send("Run it");
  const command =
    "printf '\\033[31mfirst\\033[0m\\n'; until [ -e go ]; do sleep 0.05; done; echo second";
  (await model.asked()).call("bash", { command });
  const output = main.root.locator(".tool-output");
  await expect(output).toHaveText("first");
  await page.reload();
  await expect(output).toHaveText("first");
  writeFileSync(join(sideroom.workspace, "go"), "");
  (await model.asked("second")).end("Done.");
  await expect(output).toHaveText("first\nsecond");
});

test("a command's long output shows its end, and can be scrolled to its start", async ({
  open,
  main,
  model,
}) => {
  await open({ mode: "full-access" });
  await main.send("Run it");
  (await model.asked()).call("bash", { command: "seq 200" });
  await model.asked("199");
  const output = main.root.locator(".passage .tool-output");
  const hiddenAbove = () =>
    output.evaluate((it) => it.scrollHeight - it.clientHeight + it.scrollTop);
  await expect(output).toHaveJSProperty("scrollTop", 0);
  expect(await hiddenAbove()).toBeGreaterThan(1000);
  await output.press("Home");
  await expect.poll(hiddenAbove).toBeLessThan(1);
});

test("a reload in mid-stream keeps the answer and the draft", async ({
  page,
  open,
  main,
  model,
}) => {
  await open();
  await main.send("Count");
  const reply = (await model.asked()).say("0");
  await main.box.fill("a draft");
  let count = 1;
  const counting = setInterval(() => reply.say(` ${count++}`), 5);
  await expect(main.messages.last()).toContainText("0 1 2");
  await page.reload();
  await expect(main.messages.last()).toContainText("0 1 2");
  clearInterval(counting);
  const whole = [...Array(count).keys()].join(" ");
  await expect(main.messages).toHaveText(["Count", whole]);
  reply.end(" end");
  await expect(main.button("Stop")).toBeHidden();
  await expect(main.messages).toHaveText(["Count", `${whole} end`]);
  await expect(main.box).toHaveValue("a draft");
});

test("a broken connection resumes with no gap and no repeat", async ({
  page,
  open,
  main,
  model,
}) => {
  let cut = async () => {};
  await page.routeWebSocket(/api\/events/, (socket) => {
    const server = socket.connectToServer();
    cut = () => server.close().then(() => socket.close());
  });
  await open();
  await main.send("Count");
  const reply = (await model.asked()).say("one");
  await expect(main.messages).toHaveText(["Count", "one"]);
  await page.route("**/api/info", (route) => route.abort());
  await cut();
  await expect(page.getByText("Cannot reach Sideroom")).toBeVisible();
  reply.say(" two");
  await page.unroute("**/api/info");
  await expect(page.getByText("Cannot reach Sideroom")).toBeHidden();
  reply.say(" three");
  await expect(main.messages).toHaveText(["Count", "one two three"]);
});

test("after a restart the page reads all anew, and the queue is held", async ({
  open,
  main,
  model,
  sideroom,
}) => {
  await open();
  await main.send("First");
  await model.asked("First");
  await main.send("Second", "Alt+Enter");
  await expect(main.cards).toHaveText(["Second"]);
  await sideroom.stop();
  await main.send("Unheard");
  await expect(main.root.getByRole("alert")).toContainText("does not answer");
  await expect(main.box).toHaveValue("Unheard");
  await sideroom.start();
  await main.button("Resume").click();
  (await model.asked("Second")).end("Here.");
  await expect(main.messages).toHaveText(["First", "Second", "Here."]);
});

test("a model's error is shown, and still is after a reload", async ({
  page,
  open,
  main,
  model,
}) => {
  await open();
  await main.send("Hello");
  (await model.asked()).fail(401, "the key is wrong");
  await expect(main.root.getByRole("alert")).toContainText("the key is wrong");
  await page.reload();
  await expect(main.root.getByRole("alert")).toContainText("the key is wrong");
});

test("commands complete by keyboard, and an unknown one stays in the composer", async ({
  page,
  open,
  main,
}) => {
  await open();
  await main.box.pressSequentially("/");
  await expect(page.getByRole("option", { name: "/btw QUESTION" })).toBeVisible();
  await checkLooks(page, "completion");
  await main.box.pressSequentially("mul");
  await main.box.press("Tab");
  await expect(main.box).toHaveValue("/multi-folder ");
  await main.box.press("Enter");
  await expect(main.root.locator(".note")).toContainText("/multi-folder");
  await main.send("/nothing here");
  await expect(main.root.getByRole("alert")).toContainText("unknown command /nothing");
  await expect(main.box).toHaveValue("/nothing here");
});

test("a command file of the workspace completes, and sends its text", async ({
  page,
  open,
  main,
  model,
  sideroom,
}) => {
  model.always = (reply) => reply.end("Brewing.");
  await open();
  const folder = join(sideroom.workspace, ".claude/commands");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "brew.md"), "---\nargument-hint: DRINK\n---\nMake some $0.");
  await main.box.pressSequentially("/bre");
  await expect(page.getByRole("option", { name: "/brew DRINK" })).toBeVisible();
  await main.box.press("Tab");
  await main.box.pressSequentially("tea");
  await main.box.press("Enter");
  await expect(main.root).toContainText("Make some tea.");
  await expect(main.root).toContainText("Brewing.");
});

test("a long session reads earlier pages as the user scrolls up, and holds its place", async ({
  visit,
  main,
  model,
  sideroom,
}) => {
  model.always = (reply) => reply.end("Noted.");
  const id = await sideroom.newSession();
  await sideroom.converse(
    id,
    Array.from({ length: 40 }, (_, index) => `Note ${index}`),
  );
  await visit(`session=${id}`);
  await expect(main.messages).toHaveCount(50);
  await expect(main.messages.last()).toBeInViewport();
  await main.root.getByRole("region", { name: "Conversation" }).press("Home");
  await expect(main.messages).toHaveCount(80);
  await expect(main.messages.last()).not.toBeInViewport();
  await expect(main.messages.first()).not.toBeInViewport();
  await main.button("Go to the end").click();
  await expect(main.messages.last()).toBeInViewport();
});
