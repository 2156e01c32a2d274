import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, inEachLanguage, test } from "./support";

const numbered = (count: number) =>
  Array.from({ length: count }, (_, index) => `line ${index}\n`).join("");

inEachLanguage((locale) => {
  test("a card shows what its call really changed, and nothing for a failure", async ({
    page,
    open,
    main,
    model,
    sideroom,
  }) => {
    writeFileSync(join(sideroom.workspace, "long.txt"), numbered(30));
    writeFileSync(join(sideroom.workspace, "鸟.txt"), "鹭 a\n鹭 b\n鹭 c\n");
    await open();
    await main.send("Change them");
    (await model.asked()).call("read", { path: "long.txt" });
    (await model.asked()).call("write", { path: "long.txt", content: "line 0\nthe end\n" });
    const edit = { path: "鸟.txt", old_text: "鹭", new_text: "<b>鹤</b>", replace_all: true };
    (await model.asked()).call("edit", edit);
    (await model.asked()).call("edit", { path: "鸟.txt", old_text: "missing", new_text: "a\nb" });
    (await model.asked()).end("Done.");

    const cards = main.root.locator(".tool");
    const failed = main.root.locator(".tool.failed");
    const check = async () => {
      await expect(failed.getByRole("definition")).toHaveText(["鸟.txt", "missing", "a\nb"]);
      await expect(failed.locator(".diff")).toHaveCount(0);
      await expect(cards.locator(".tool-counts")).toHaveText(["+1 −29", "+3 −3"]);
      await expect(cards.nth(1).locator(".removed")).toHaveCount(29);
      await expect(cards.nth(2).locator(".added")).toHaveText(
        ["a", "b", "c"].map((letter) => `+<b>鹤</b> ${letter}`),
      );
    };
    await check();
    await page.reload();
    await check();
    await checkLooks(page, `diffs-${locale}`);
  });

  test("a card says when its diff is cut, is not text or has no lines", async ({
    page,
    open,
    main,
    model,
    words,
  }) => {
    await open();
    await main.send("Write them");
    (await model.asked()).call("write", { path: "long.txt", content: numbered(20_000) });
    (await model.asked()).call("write", { path: "data.bin", content: "a\0b" });
    (await model.asked()).call("write", { path: "empty.txt", content: "" });
    await expect(main.root.locator(".diff-remark")).toHaveText([
      words.diffIsCut,
      words.diffIsNotText,
      words.noLinesChanged,
    ]);
    await expect(main.root.locator(".tool-counts")).toHaveText(["+20000 −0"]);
    await checkLooks(page, `diff-remarks-${locale}`);
  });

  test("a command's card lists each file that it changed, even if it failed", async ({
    page,
    open,
    main,
    model,
    sideroom,
    words,
  }) => {
    writeFileSync(join(sideroom.workspace, "a.txt"), "one\n");
    writeFileSync(join(sideroom.workspace, "b.txt"), "one\ntwo\n");
    await open();
    await main.send("Run it");
    const command =
      "echo 二 > a.txt; rm b.txt; echo new > c.txt; printf '\\0' > d.bin; echo oh; false";
    (await model.asked()).call("bash", { command });

    const card = main.root.locator(".tool.failed");
    const file = (name: string) => card.locator(".file-diff", { hasText: name });
    const { created, modified, deleted } = words.fileChanges;
    await expect(card.getByRole("button").first()).toContainText(`${words.files(4)}+2 −3`);
    await expect(card.locator(".tool-output")).toContainText("oh");
    await expect(file("a.txt")).toHaveText(`a.txt${modified}+1 −1`);
    await expect(file("b.txt")).toHaveText(`b.txt${deleted}+0 −2`);
    await expect(file("c.txt")).toHaveText(`c.txt${created}+1 −0`);
    for (const name of ["a.txt", "d.bin"]) await file(name).getByRole("button").click();
    await expect(file("a.txt").locator(".added")).toHaveText("+二");
    await expect(file("d.bin")).toContainText(words.diffIsNotText);
    await checkLooks(page, `command-diffs-${locale}`);
  });

  test("a call that has not run shows its arguments, and no counts", async ({
    open,
    main,
    model,
  }) => {
    await open({ mode: "read-only" });
    await main.send("Write it");
    (await model.asked()).call("write", { path: "a.txt", content: "一\n二\n" });
    const card = main.root.locator(".tool.asking");
    await card.getByRole("button").click();
    await expect(card.getByRole("definition")).toHaveText(["a.txt", "一\n二"]);
    await expect(card.locator(".tool-counts, .diff")).toHaveCount(0);
  });
});
