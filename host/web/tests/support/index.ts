import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import {
  type BrowserContext,
  test as base,
  expect,
  type Locator,
  type Page,
} from "@playwright/test";
import { Model } from "./model";
import { Sideroom } from "./sideroom";

export { expect };

/** A conversation on the page: the main one, or that of the open panel. */
export class Chat {
  readonly box: Locator;
  readonly cards: Locator;
  readonly messages: Locator;
  readonly approval: Locator;

  constructor(readonly root: Locator) {
    this.box = root.getByRole("textbox", { name: "Message", exact: true });
    this.cards = root.getByRole("list", { name: "Queued messages" }).getByRole("listitem");
    this.messages = root.locator("article :is(.plain, .markdown)");
    this.approval = root.getByRole("group", { name: "Needs approval" });
  }

  button(name: string) {
    return this.root.getByRole("button", { name, exact: true });
  }

  async send(text: string, key = "Enter") {
    await this.box.fill(text);
    await this.box.press(key);
  }
}

interface Fixtures {
  hasModel: boolean;
  model: Model;
  sideroom: Sideroom;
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
    page.on("request", (it) => it.url().startsWith(sideroom.origin) || faults.push(it.url()));
    await use(page);
    expect(faults, "uncaught errors, policy violations and foreign requests").toEqual([]);
  },
  main: ({ page }, use) => use(new Chat(page.getByRole("main"))),
  side: ({ page }, use) => use(new Chat(page.getByRole("tabpanel"))),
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
  exchange: ({ main, model }, use) =>
    use(async (question, answer) => {
      await main.send(question);
      const reply = await model.asked(question);
      await expect(main.button("Stop")).toBeVisible();
      reply.end(answer);
      await expect(main.button("Stop")).toBeHidden();
    }),
});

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

/**
 * Light and wide, then dark at 400 px: axe finds nothing serious, and nothing sticks out. With
 * `SCREENSHOTS` set to a folder, the other two pairings are checked too, and each is saved there.
 */
export async function checkLooks(page: Page, name: string) {
  const usual = page.viewportSize() ?? { width: 0, height: 0 };
  const looks = [
    ["light", usual.width],
    ["dark", 400],
    ["dark", usual.width],
    ["light", 400],
  ] as const;
  for (const [colorScheme, width] of looks.slice(0, process.env.SCREENSHOTS ? 4 : 2)) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ ...usual, width });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const serious = violations.filter(
      ({ impact }) => impact === "serious" || impact === "critical",
    );
    const found = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    if (process.env.SCREENSHOTS) {
      await page.screenshot({
        path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}-${width}.png`),
      });
    }
    const overflowing = await page
      .locator("body, main, .scroller, .page, .panel, dialog")
      .evaluateAll((all) =>
        all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.className),
      );
    expect([...found, ...overflowing], `${name}, ${colorScheme}, ${width} px`).toEqual([]);
  }
  await page.setViewportSize(usual);
}
