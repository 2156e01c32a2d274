import { join } from "node:path";
import { checkLooks, expect, test } from "./support";

const PROBE = join(import.meta.dirname, "../../../bundle/fixtures/probe.wasm");

test("each form of a plugin's question is answered in place", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  await sideroom.restart("--plugin", PROBE);
  await open();
  await main.send("/probe confirm <b>Sure?</b>");
  await expect(main.approval).toContainText("The plugin probe asks<b>Sure?</b>");
  await main.button("Yes").click();
  await expect(main.root).toContainText("Got true");

  await main.send("/probe choose Which? tea milk");
  await expect(main.button("tea")).toBeVisible();
  await checkLooks(page, "question-choose");
  await main.button("milk").click();
  await expect(main.root).toContainText('Got Some("milk")');

  await main.send("/probe input Why?");
  await main.approval.getByRole("textbox", { name: "Why?" }).fill("No reason");
  await checkLooks(page, "question-input");
  await page.keyboard.press("Enter");
  await expect(main.root).toContainText('Got Some("No reason")');
});
