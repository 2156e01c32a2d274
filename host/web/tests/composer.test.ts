import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, test } from "./support";

test("a file is completed in mid-sentence, and goes with the message", async ({
  open,
  main,
  model,
  sideroom,
}) => {
  writeFileSync(join(sideroom.workspace, "my notes.md"), "a heron");
  await open();
  await main.box.fill("Read please");
  for (const _ of "please") await main.box.press("ArrowLeft");
  await main.box.pressSequentially("@not");
  await expect(main.root.getByRole("listbox")).toHaveText('@"my notes.md"');
  await main.box.press("Enter");
  await expect(main.box).toHaveValue('Read @"my notes.md" please');
  await main.box.press("Enter");
  (await model.asked("a heron")).end("Read.");
  await main.button("my notes.md").click();
  await expect(main.root.getByRole("article", { name: "You" })).toContainText("a heron");
});

test("a pasted image is sent without text, stays if refused, and is taken back", async ({
  page,
  context,
  open,
  main,
  model,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open();
  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(160, 90);
    canvas.getContext("2d")?.fillRect(20, 20, 120, 50);
    await navigator.clipboard.write([new ClipboardItem({ "image/png": canvas.convertToBlob() })]);
  });
  await main.box.press("ControlOrMeta+v");
  await expect(main.button("Remove the image")).toHaveCount(1);
  const broken = { name: "a.png", mimeType: "image/png", buffer: Buffer.from("text") };
  await main.root.locator("[type=file]").setInputFiles(broken);
  await expect(main.button("Remove the image")).toHaveCount(2);
  await main.button("Send").click();
  await expect(main.root.getByRole("alert")).toContainText("not a PNG");
  await main.button("Remove the image").last().click();
  await checkLooks(page, "image");
  await main.button("Send").click();
  await model.asked("data:image/png");
  await expect(main.root.getByRole("article").getByRole("img")).toHaveJSProperty(
    "naturalWidth",
    160,
  );
  await main.box.press("ControlOrMeta+v");
  await expect(main.button("Remove the image")).toHaveCount(1);
  await main.box.press("Alt+Enter");
  await expect(main.button("Remove the image")).toHaveCount(0);
  await main.button("Take back").click();
  await expect(main.button("Remove the image")).toHaveCount(1);
});

test("an image that the host would refuse for its size is scaled down", async ({
  page,
  open,
  main,
  model,
}) => {
  await open();
  const size = await main.box.evaluate(async (box) => {
    const noise = new ImageData(2500, 1000);
    for (let at = 0; at < noise.data.length; at++) noise.data[at] = Math.random() * 256;
    const canvas = new OffscreenCanvas(noise.width, noise.height);
    canvas.getContext("2d")?.putImageData(noise, 0, 0);
    const file = new File([await canvas.convertToBlob()], "a.png", { type: "image/png" });
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(file);
    box.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    return file.size;
  });
  expect(size).toBeGreaterThan(5_000_000);
  await main.button("Send").click();
  await model.asked("data:image/jpeg");
  await expect(page.getByRole("article").getByRole("img")).toHaveJSProperty("naturalHeight", 800);
});

test("a shell command and the host's own commands run from the first page on", async ({
  page,
  visit,
  main,
}) => {
  await visit();
  await main.root.getByLabel("Mode", { exact: true }).selectOption("Full access");
  await main.send("!echo $((6 * 7))");
  await expect(main.root.locator(".note")).toHaveText("!echo $((6 * 7)) 42");
  await main.send("/sandbox read-only");
  await expect(main.root.getByLabel("Mode", { exact: true })).toHaveValue("read-only");
  await main.send("/help");
  await expect(main.root.getByRole("definition").first()).toHaveText("List the commands");
  await checkLooks(page, "commands");
  const first = page.url();
  await main.send("/new");
  await expect(page).not.toHaveURL(first);
  await expect(main.root.locator(".note")).toHaveCount(0);
});

test("the keyboard alone reaches an approval, and goes between the composers", async ({
  page,
  open,
  main,
  side,
  model,
}) => {
  await open({ mode: "read-only" });
  await expect(main.box).toBeFocused();
  await page.keyboard.type("Write it\n");
  (await model.asked()).call("write", { path: "a.txt", content: "a" });
  await expect(main.approval).toBeVisible();
  await expect(main.box).toBeFocused();
  for (const _ of ["reason", "remember", "deny", "allow"]) await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  (await model.asked("Wrote")).end("Written.");
  await page.keyboard.press("ArrowUp");
  await expect(main.box).toHaveValue("Write it");

  await main.send("/side");
  await expect(side.box).toBeVisible();
  await page.keyboard.press("Control+.");
  await expect(side.box).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(side.root).toBeHidden();
  await expect(main.box).toBeFocused();
});
