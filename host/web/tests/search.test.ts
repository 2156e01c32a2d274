import { checkLooks, expect, inEachLanguage, test } from "./support";

inEachLanguage((locale) => {
  test("a search shows where it has found its text: in a message, a title or a fork", async ({
    page,
    visit,
    model,
    sideroom,
    words,
  }) => {
    const start = async (question: string, answer: string, title: string) => {
      model.always = (reply) => reply.end(answer);
      const id = await sideroom.newSession();
      await sideroom.converse(id, [question]);
      await sideroom.call("PATCH", `/sessions/${id}`, { title });
      return id;
    };
    const filler = "Die Bank prüft jeden Auftrag, bevor sie ihn ausführt. ".repeat(4);
    await start("Wann?", `${filler}Die <b>Überweisung</b> kommt morgen. ${filler}`, "Bank");
    await start("Hallo", "Hallo.", "Eine Überweisung planen");
    await start("怎么办？", `${"先检查配置文件，".repeat(9)}再清空缓存目录，然后重启。`, "配置");
    const parent = await start("Rechnung", "Sie ist offen.", "Rechnung");
    model.always = (reply) => reply.end("Per Überweisung.");
    await sideroom.run(parent, '/aside "offen" Wie zahle ich?');
    const found = async () => (await sideroom.call("GET", "/sessions?search=Per")).hits;
    await expect.poll(found).toHaveLength(1);

    await visit();
    const nav = page.getByRole("navigation");
    const [rows, marks] = [nav.getByRole("listitem"), nav.locator("mark")];
    await nav.getByRole("searchbox").fill("überweisung");
    await expect(marks).toHaveText(["Überweisung", "Überweisung", "Überweisung"]);
    await expect(rows).toContainText([
      `${words.foundIn("aside")}Per Überweisung.`,
      "Eine Überweisung planen",
      "Die <b>Überweisung</b> kommt",
    ]);
    for (const mark of await marks.all()) await expect(mark).toBeInViewport({ ratio: 1 });
    await checkLooks(page, `search-${locale}`);

    await nav.getByRole("searchbox").fill("缓存");
    await expect(marks).toHaveText(["缓存"]);
    await expect(marks).toBeInViewport({ ratio: 1 });
    await marks.click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("配置");
    await nav.getByRole("searchbox").clear();
    await expect(rows).toHaveCount(4);
    await expect(marks).toHaveCount(0);
  });
});
