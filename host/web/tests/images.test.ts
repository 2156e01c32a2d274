import type { Page } from "@playwright/test";
import { expect, inEachLanguage, test } from "./support";

/** Makes a PNG that can be told by its width. */
async function png(page: Page, width: number) {
  const address = await page.evaluate((width) => {
    const canvas = Object.assign(document.createElement("canvas"), { width, height: 240 });
    return canvas.toDataURL();
  }, width);
  return { media_type: "image/png", base64: address.split(",")[1] };
}

test("a stored image is read only once it is in view, on earlier pages too", async ({
  page,
  visit,
  main,
  model,
  sideroom,
}) => {
  model.always = (reply) => reply.end("Noted.");
  const id = await sideroom.newSession();
  const notes = Array.from({ length: 14 }, (_, index) => `Note ${index}`);
  for (const width of [101, 102]) {
    await sideroom.converse(id, ["Look"], [await png(page, width)]);
    await sideroom.converse(id, notes);
  }
  await sideroom.converse(id, ["Look"], [await png(page, 103)]);
  const read: string[] = [];
  page.on("request", (request) => request.url().includes("/images/") && read.push(request.url()));

  await visit(`session=${id}`);
  const pictures = main.root.locator(".picture");
  await expect(pictures).toHaveCount(2);
  await expect(pictures.last()).toHaveJSProperty("naturalWidth", 103);
  await expect(main.messages.last()).toBeInViewport();
  expect(read).toHaveLength(1);

  const transcript = main.root.getByRole("region", { name: "Conversation" });
  await transcript.evaluate((it) => it.scrollTo(0, 0));
  await expect(pictures).toHaveCount(3);
  await transcript.evaluate((it) => it.scrollTo(0, 0));
  await expect(pictures.first()).toHaveJSProperty("naturalWidth", 101);
  expect(read).toHaveLength(2);
});

inEachLanguage(() => {
  test("an image that could not be read says so, and comes when the server is back", async ({
    page,
    visit,
    main,
    model,
    sideroom,
    words,
  }) => {
    model.always = (reply) => reply.end("Noted.");
    const id = await sideroom.newSession();
    await sideroom.converse(id, ["Look"], [await png(page, 101)]);
    await page.route("**/images/*", (route) => route.abort());
    await visit(`session=${id}`);
    await expect(main.root.locator(".picture")).toHaveText(words.imageFailed);
    await page.unroute("**/images/*");
    await sideroom.restart();
    await expect(main.root.locator(".picture")).toHaveJSProperty("naturalWidth", 101);
  });
});
