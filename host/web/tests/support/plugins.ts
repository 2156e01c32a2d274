import type { Locator, Page } from "@playwright/test";
import type { Sideroom } from "./sideroom";

export const cardOf = (page: Page) => page.getByRole("region", { name: "notes", exact: true });
export const consentOf = (page: Page) => page.getByRole("group", { name: /notes/ });
export const button = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true });

/** What the running version says that its setting `name` is. */
export const nameFrom = async (sideroom: Sideroom) =>
  sideroom.run(await sideroom.newSession(), "/notes name");

export async function install(page: Page, source: string) {
  await page.getByRole("main").getByRole("textbox").first().fill(source);
  await page.keyboard.press("Enter");
}
