import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, test } from "./support";

test("a folder that is added before the first message can be written to", async ({
  page,
  visit,
  main,
  side,
  model,
  sideroom,
}) => {
  const library = sideroom.folder("library");
  await visit();
  await expect(main.button("Folders")).toHaveCount(1);
  await main.button("Folders").click();
  await side.button("Browse…").click();
  await page.getByRole("dialog").getByRole("button", { name: "library" }).click();
  await page.getByRole("button", { name: "Use this folder" }).click();
  await expect(side.root.getByRole("textbox")).toHaveValue(library);
  await side.button("Add folder").click();
  await expect(main.button("Folders 1")).toBeVisible();
  await expect(side.root.getByRole("textbox")).toHaveValue("");
  await checkLooks(page, "folders");
  expect((await sideroom.call("GET", "/sessions")).sessions).toEqual([]);

  await main.send("Write there");
  (await model.asked()).call("write", { path: join(library, "a.txt"), content: "hello" });
  await model.asked("Wrote");
  expect(readFileSync(join(library, "a.txt"), "utf8")).toBe("hello");
  await expect(page).toHaveURL(/#session=/);
  await expect(side.root).toContainText(library);
  await side.button("Remove").click();
  await expect(main.button("Folders")).toBeVisible();
});

test("the panel follows the workspace and the session, and keeps a refused path across a reload", async ({
  page,
  visit,
  open,
  main,
  side,
  sideroom,
}) => {
  const [other, library] = [sideroom.folder("other"), sideroom.folder("library")];
  await sideroom.call("POST", "/remote/multiFolder/add", { workspace: other, path: library });
  await visit();
  await main.button("Folders").click();
  await side.root.getByRole("textbox").fill("/no/such/folder");
  await page.keyboard.press("Enter");
  await expect(side.root.getByRole("alert")).toContainText("/no/such/folder");
  await page.reload();
  await expect(side.root.getByRole("textbox")).toHaveValue("/no/such/folder");
  await expect(side.root).not.toContainText(library);

  await main.root.getByTitle("Choose a folder").click();
  await page.getByRole("textbox", { name: "Path" }).fill(other);
  await page.keyboard.press("Enter");
  await expect(side.root).toContainText(library);

  await open({ workspace: other });
  await main.button("Folders 1").click();
  await main.send(`/multi-folder remove ${library}`);
  await expect(side.root).toContainText(other);
  await expect(side.root).not.toContainText(library);
});
