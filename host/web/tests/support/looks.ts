import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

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
