import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { type BrowserContext, test as base, expect } from "@playwright/test";
import { Chat } from "./chat";
import { Model } from "./model";
import { Sideroom } from "./sideroom";
import { type Words, wordsFor } from "./words";

export { checkLooks } from "./looks";
export { expect };

interface Fixtures {
  hasModel: boolean;
  model: Model;
  sideroom: Sideroom;
  /** The page's words in the test's locale. */
  words: Words;
  main: Chat;
  side: Chat;
  /** Signs in, and goes to a fragment. */
  visit: (fragment?: string) => Promise<void>;
  /** Opens a new session, and gives its id. */
  open: (settings?: object) => Promise<string>;
  /** Sends a question in the main conversation, and waits for this answer to be stored. */
  exchange: (question: string, answer: string) => Promise<void>;
}

export const test = base.extend<Fixtures>({
  hasModel: [true, { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it
  model: async ({}, use) => {
    const model = new Model();
    await use(model);
    model.stop();
  },
  sideroom: async ({ model, hasModel }, use, { project }) => {
    const sideroom = new Sideroom(hasModel ? await model.start() : undefined);
    // Compiling the guests for each test would take most of its time.
    const [cache, kept] = [join(sideroom.home, "cache"), join(project.outputDir, "cache")];
    if (existsSync(kept)) cpSync(kept, cache, { recursive: true });
    await sideroom.start();
    await use(sideroom);
    await sideroom.stop();
    if (existsSync(cache)) cpSync(cache, kept, { recursive: true });
    await sideroom.remove();
  },
  page: async ({ page, sideroom }, use) => {
    if (process.env.PAGE) await serveFrom(process.env.PAGE, page.context());
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(`${error.stack}`));
    page.on("console", (line) => /Content.Security/.test(line.text()) && faults.push(line.text()));
    // A `blob:` address has the origin of the page that made it.
    page.on("request", (it) => {
      if (new URL(it.url()).origin !== sideroom.origin) faults.push(it.url());
    });
    await use(page);
    expect(faults, "uncaught errors, policy violations and foreign requests").toEqual([]);
  },
  words: ({ locale }, use) => use(wordsFor(locale)),
  main: ({ page, words }, use) => use(new Chat(page.getByRole("main"), words)),
  side: ({ page, words }, use) => use(new Chat(page.getByRole("tabpanel"), words)),
  visit: ({ page, sideroom }, use) =>
    use(async (fragment = "") => {
      if (page.url() === "about:blank") {
        await page.goto(`${sideroom.origin}/#token=${sideroom.token}`);
        await expect(page).toHaveURL(`${sideroom.origin}/`);
      }
      await page.goto(`${sideroom.origin}/#${fragment}`);
    }),
  open: ({ page, sideroom, visit }, use) =>
    use(async (settings) => {
      const id = await sideroom.newSession(settings);
      await visit(`session=${id}`);
      await expect(page.locator("h1")).toHaveText(/Untitled session|未命名会话/);
      return id;
    }),
  exchange: ({ main, model, words }, use) =>
    use(async (question, answer) => {
      await main.send(question);
      const reply = await model.asked(question);
      await expect(main.button(words.stop)).toBeVisible();
      reply.end(answer);
      await expect(main.button(words.stop)).toBeHidden();
    }),
});

/** Declares its tests once for each of the page's languages. */
export function inEachLanguage(declare: (locale: "en-US" | "zh-CN") => void) {
  for (const locale of ["en-US", "zh-CN"] as const) {
    test.describe(locale, () => {
      test.use({ locale });
      declare(locale);
    });
  }
}

/** Puts another build in the place of the binary's page, which saves linking the binary anew. */
async function serveFrom(folder: string, context: BrowserContext) {
  // A browser cannot tell that such a page is from loopback.
  await context.grantPermissions(["local-network-access"]);
  await context.route(/:\d+\/[^/]*$/, async (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    const response = name ? undefined : await route.fetch();
    await route.fulfill({ response, path: join(folder, name || "index.html") });
  });
}
