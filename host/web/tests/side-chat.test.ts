import { checkLooks, expect, test } from "./support";
import { commitCandidate } from "./support/ime";

test("the side steers, queues, edits and cancels while the parent runs", async ({
  page,
  open,
  main,
  side,
  model,
}) => {
  await open();
  await main.send("Main job");
  const parent = (await model.asked("Main job")).say("Working on it");
  await main.send("/side Why?");
  await expect(page.getByRole("tab", { name: "Side Chat", selected: true })).toBeVisible();
  const first = (await model.asked("Why?")).say("Because");
  await expect(side.messages).toHaveText(["Why?", "Because"]);

  await expect(side.root.getByRole("radio", { name: "Steer" })).toBeChecked();
  await side.send("Briefly");
  await expect(side.messages).toHaveText(["Why?", "Briefly", "Because"]);
  await side.root.getByRole("radio", { name: "Queue" }).check();
  await side.send("And then?");
  await side.send("Never mind");
  await expect(side.cards).toHaveText(["And then?", "Never mind"]);
  await checkLooks(page, "side-chat");

  await side.cards.first().getByRole("button", { name: "Edit" }).click();
  await side.cards.getByRole("textbox").fill("And after that?");
  await page.keyboard.press("Enter");
  await side.box.fill("typed");
  await side.cards.last().getByRole("button", { name: "Take back" }).click();
  await expect(side.cards).toHaveText(["And after that?"]);
  await expect(side.box).toHaveValue("typed\n\nNever mind");

  first.end(" of this.");
  (await model.asked("Briefly")).end("This.");
  (await model.asked("And after that?")).end("That.");
  await expect(side.messages).toHaveText([
    "Why?",
    "Because of this.",
    "Briefly",
    "This.",
    "And after that?",
    "That.",
  ]);
  await expect(side.box).toHaveValue("typed\n\nNever mind");
  parent.end(", done.");
  await expect(main.button("Stop")).toBeHidden();
  await expect(main.messages).toHaveText(["Main job", "Working on it, done."]);
});

test("the tab, its draft and the send mode survive a reload, for that session alone", async ({
  page,
  open,
  main,
  side,
  model,
}) => {
  await open();
  await main.button("Side Chat").click();
  await expect(side.box).toBeFocused();
  await side.send("Why?");
  (await model.asked("Why?")).say("Because");
  await side.root.getByRole("radio", { name: "Queue" }).check();
  await side.box.fill("unsent");
  await page.reload();
  await expect(side.messages).toHaveText(["Why?", "Because"]);
  await expect(side.box).toHaveValue("unsent");
  await expect(side.root.getByRole("radio", { name: "Queue" })).toBeChecked();

  await open();
  await expect(side.root).toBeHidden();
  await main.send("/btw Other?");
  await expect(side.root.getByRole("radio", { name: "Steer" })).toBeChecked();
  await expect(side.box).toHaveValue("");
});

test("a replayed frame changes nothing", async ({ page, open, main, side, model }) => {
  await page.routeWebSocket(/api\/events/, (socket) => {
    socket.connectToServer().onMessage((frame) => {
      socket.send(frame);
      socket.send(frame);
    });
  });
  await open();
  await main.send("/side Why?");
  await expect(side.messages).toHaveText(["Why?"]);
  await side.send("Later", "Alt+Enter");
  (await model.asked("Why?")).say("Be").say("cause");
  await expect(side.messages).toHaveText(["Why?", "Because"]);
  await expect(side.cards).toHaveText(["Later"]);
});

test.describe("with a question under way and one queued", () => {
  test.beforeEach(async ({ open, main, side }) => {
    await open();
    await main.send("/side Why?");
    await expect(side.messages).toHaveText(["Why?"]);
    await side.send("Later", "Alt+Enter");
    await expect(side.cards).toHaveText(["Later"]);
  });

  test("a card is disabled, and unchanged, until the server confirms", async ({ page, side }) => {
    const held = new Promise<() => Promise<void>>((hold) => {
      void page.route("**/queue/*", (route) => hold(() => route.continue()));
    });
    await side.button("Take back").click();
    const release = await held;
    await expect(side.button("Take back")).toBeDisabled();
    await expect(side.button("Edit")).toBeDisabled();
    await expect(side.cards).toHaveText(["Later"]);
    await expect(side.box).toHaveValue("");
    await release();
    await expect(side.cards).toHaveCount(0);
    await expect(side.box).toHaveValue("Later");
  });

  test("an edit lands in the draft each time that its card goes", async ({ page, side, model }) => {
    await side.button("Edit").click();
    await side.cards.getByRole("textbox").fill("Later, and better");
    await page.getByRole("tab", { name: "Folders" }).click();
    await page.getByRole("tab", { name: "Side Chat" }).click();
    await side.button("Edit").click();
    await side.cards.getByRole("textbox").fill("Later, and best");
    (await model.asked("Why?")).end("Because.");
    await expect(side.box).toHaveValue("Later, and best\n\nLater, and better");
  });

  test("a demoted steer shows a notice and heads the held queue", async ({ side }) => {
    await side.send("Briefly");
    await expect(side.root).toContainText("Enters at the next step");
    await side.box.press("Escape");
    await expect(side.root).toContainText("before it took your steer");
    await expect(side.cards).toHaveText(["Briefly", "Later"]);
    await expect(side.root).toContainText("The queue is held");
  });

  test("closing hands back what waited, once, with two tabs open and the panel hidden", async ({
    page,
    context,
    main,
    side,
  }) => {
    await side.box.fill("typed");
    const other = await context.newPage();
    await other.goto(page.url());
    await expect(other.getByRole("list", { name: "Queued messages" })).toHaveText("Later");
    await page.getByRole("button", { name: "Close the panel" }).click();

    await main.send("/btw Something else?");
    await expect(side.messages).toHaveText(["Something else?"]);
    await expect(other.getByRole("tabpanel")).toContainText("Something else?");
    await page.reload();
    await expect(side.box).toHaveValue("typed\n\nLater");
  });
});

test("a refused question stays, and an empty answer has a fallback", async ({
  open,
  main,
  side,
  model,
}) => {
  await open();
  await main.button("Side Chat").click();
  const long = "长".repeat(11_000);
  await side.send(long);
  await expect(side.root.getByRole("alert")).toContainText("32768");
  await expect(side.box).toHaveValue(long);
  await side.send("Short");
  (await model.asked("Short")).end();
  await expect(side.root.getByText("The model gave no answer")).toHaveCount(1);
});

test("Enter that commits an IME candidate does not send", async ({
  page,
  open,
  main,
  side,
  model,
}) => {
  await open();
  await main.button("Side Chat").click();
  await expect(side.box).toBeFocused();
  await commitCandidate(page);
  await page.keyboard.insertText("好");
  await expect(side.box).toHaveValue("你好");
  await side.box.press("Enter");
  (await model.asked("你好")).end("好");
  await expect(side.messages).toHaveText(["你好", "好"]);
});

test("the side's approval shows in the side, and is flagged while the panel is hidden", async ({
  page,
  open,
  main,
  side,
  model,
}) => {
  await open();
  await main.send("/btw Write a note");
  (await model.asked("Write a note")).call("write", { path: "note.txt", content: "hi" });
  await expect(side.approval).toContainText("+hi");
  await expect(main.approval).toBeHidden();
  await page.getByRole("button", { name: "Close the panel" }).click();
  await expect(
    page.getByRole("navigation").getByRole("img", { name: "Waiting for you" }),
  ).toBeVisible();
  await main.button("Side Chat Waiting for you").click();
  await side.button("Allow").click();
  await model.asked("Wrote 2 bytes");
});

test("a command typed in the side runs in the main session, and keeping opens a session", async ({
  page,
  open,
  main,
  side,
  model,
  exchange,
}) => {
  const id = await open();
  await exchange("Main job", "Done.");
  await main.send("/side Why?");
  (await model.asked("Why?")).end("Because.");
  await expect(side.root).toContainText("tokens in");
  await expect(side.messages).toHaveText(["Why?", "Because."]);
  await side.send("/side-send");
  await expect(page.getByText("will read the side answer")).toBeVisible();
  await side.button("Keep as session").click();
  await expect(page).not.toHaveURL(new RegExp(id));
  await expect(main.messages).toHaveText(["Main job", "Done.", "Why?", "Because."]);
});
