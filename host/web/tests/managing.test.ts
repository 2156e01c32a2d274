import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { checkLooks, expect, test } from "./support";
import { component, manifest } from "./support/components";
import { button, cardOf, consentOf, install, nameFrom } from "./support/plugins";
import type { Sideroom } from "./support/sideroom";

const NOTICES = 'permissions = ["notices"]';
const SECRET = 'secrets.token = { hosts = ["example.com"], header = "authorization" }';

function save(sideroom: Sideroom, file: string, toml: string) {
  writeFileSync(join(sideroom.root, file), component(toml));
  return join(sideroom.root, file);
}

async function installAllowed(sideroom: Sideroom, source: string) {
  const { consent } = await sideroom.call("POST", "/plugins", { source });
  if (consent) await sideroom.call("POST", `/consents/${consent.id}`, { allow: true });
}

/** Holds back the answer to the page's next POST to this route, until the returned function is called. */
async function holdAnswer(page: Page, route: string) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(route, async (held) => {
    if (held.request().method() !== "POST") return held.fallback();
    const response = await held.fetch();
    await released;
    await held.fulfill({ response });
  });
  return release;
}

test("the switch and settings of two plugins with one name each act on their own", async ({
  page,
  visit,
  sideroom,
}) => {
  await sideroom.call("POST", "/plugins/fetch/disable");
  const toml = manifest("9.0.0").replace('name = "notes"', 'name = "fetch"');
  await installAllowed(sideroom, save(sideroom, "mine.wasm", toml));
  await visit("plugins");
  const cards = page.getByRole("region", { name: "fetch", exact: true });
  const [mine, bundled] = [cards.first(), cards.last()];
  await bundled.getByRole("switch").click();
  await expect(bundled.getByRole("alert")).toContainText("mine.wasm is also named fetch");
  await mine.getByRole("switch").click();
  await expect(mine.getByRole("switch")).not.toBeChecked();
  await bundled.getByRole("switch").click();
  await expect(bundled.getByRole("switch")).toBeChecked();
  await expect(mine.getByRole("switch")).not.toBeChecked();

  await button(mine, "Settings").click();
  await mine.getByLabel("name", { exact: true }).fill("chosen");
  await button(mine, "Save").click();
  await expect(button(mine, "Reset")).toBeVisible();
  await expect(button(bundled, "Settings")).toBeHidden();
});

test("an update that was declined in the workspace is asked for again", async ({
  page,
  visit,
  sideroom,
}) => {
  sideroom.folder("project/.sideroom/plugins");
  const file = "project/.sideroom/plugins/notes.wasm";
  const consent = consentOf(page);
  save(sideroom, file, manifest("1.0.0"));
  await visit("plugins");
  await button(consent, "Allow").click();
  await expect(consent).toBeHidden();
  save(sideroom, file, manifest("2.0.0", NOTICES));
  await button(cardOf(page), "Update").click();
  await button(consent, "Decline").click();
  await expect(page.getByText("Version 2.0.0 was not allowed.")).toBeVisible();
  await expect(consent).toBeHidden();
  await button(cardOf(page), "Update").click();
  await expect(consent).toContainText("Run notes 2.0.0 from this workspace?");
});

test("kept data is listed, offered to a plugin of its name, and erased", async ({
  page,
  visit,
  sideroom,
}) => {
  const card = cardOf(page);
  const kept = page.getByRole("region", { name: "Data kept for notes" });
  const dialog = page.getByRole("dialog");
  const note = async () => sideroom.run(await sideroom.newSession(), "/notes get everywhere note");
  const removeKeeping = async () => {
    await button(card, "Remove").click();
    await dialog.getByRole("checkbox").check();
    await button(dialog, "Remove").click();
  };
  await installAllowed(sideroom, save(sideroom, "notes.wasm", manifest("1.0.0")));
  await sideroom.run(await sideroom.newSession(), "/notes set everywhere note milk");
  await sideroom.call("PATCH", "/plugins/notes/settings", { name: "chosen" });
  await visit("plugins");
  await removeKeeping();
  await expect(kept).toContainText("1 KiB of storage · settings: name");

  await install(page, save(sideroom, "notes (1).wasm", manifest("1.0.0")));
  await expect(card).toContainText("Data is kept for a plugin of this name");
  expect(await note()).toBe("");
  await checkLooks(page, "kept-data");
  await button(card, "Restore").click();
  await checkLooks(page, "restore");
  await button(dialog, "Restore").click();
  await expect(kept).toBeHidden();
  expect([await note(), await nameFrom(sideroom)]).toEqual(["milk", "chosen"]);

  await removeKeeping();
  await button(kept, "Erase").click();
  await button(dialog, "Erase").click();
  await expect(kept).toBeHidden();
  expect(await sideroom.call("GET", "/kept-data")).toEqual({ kept: [] });
});

test("a log is still there after a restart", async ({ page, visit, sideroom }) => {
  await installAllowed(sideroom, save(sideroom, "notes.wasm", manifest("1.0.0")));
  await sideroom.run(await sideroom.newSession(), "/notes print before the restart");
  await sideroom.restart();
  await visit("plugins");
  await button(cardOf(page), "Log").click();
  await expect(cardOf(page).locator("pre")).toContainText("before the restart");
});

test("an install shows its progress, brings its consent into view, and says how it went", async ({
  page,
  visit,
  sideroom,
}) => {
  for (const name of ["a", "b", "c", "d", "notes"]) {
    const toml = manifest("1.0.0").replaceAll('"notes"', `"${name}"`);
    await installAllowed(sideroom, save(sideroom, `${name}.wasm`, toml));
  }
  const [card, consent] = [cardOf(page), consentOf(page)];
  await visit("plugins");
  await expect(card).toBeVisible();
  await expect(card).not.toBeInViewport();

  const fetched = await holdAnswer(page, "**/api/plugins");
  await install(page, save(sideroom, "notes.wasm", manifest("2.0.0", NOTICES)));
  await expect(page.getByText("Fetching and checking")).toBeInViewport();
  await expect(page.getByText("A large one can take")).toBeVisible();
  await checkLooks(page, "fetching");
  fetched();
  await expect(consent).toBeInViewport({ ratio: 1 });

  const compiled = await holdAnswer(page, "**/api/consents/*");
  await button(consent, "Allow").click();
  // The server no longer lists the consent by now.
  await expect(button(card, "Roll back to 1.0.0")).toBeVisible();
  await expect(consent.getByRole("status")).toContainText("Compiling notes…");
  await expect(consent.getByRole("status")).toBeInViewport();
  await checkLooks(page, "compiling");
  compiled();
  await expect(page.getByText("Version 2.0.0 is installed.")).toBeInViewport();
  await expect(consent).toBeHidden();

  const failed = await holdAnswer(page, "**/update");
  writeFileSync(join(sideroom.root, "notes.wasm"), "<html>");
  await button(card, "Update").click();
  await expect(card.getByRole("status")).toContainText("Fetching and checking");
  await checkLooks(page, "updating");
  failed();
  await expect(card.getByRole("alert")).toContainText("not a WebAssembly component");
});

test("each change to a setting works or says why not, and none is lost", async ({
  page,
  visit,
  sideroom,
}) => {
  const declared = `${SECRET}\nsettings.count.default = 0\nsettings.shift.default = 0.0`;
  await sideroom.configure('[plugins.notes]\nname = "configured"');
  await installAllowed(sideroom, save(sideroom, "notes.wasm", manifest("1.0.0", declared)));
  await visit("plugins");
  const card = cardOf(page);
  const field = (key: string) => card.getByLabel(key, { exact: true });
  const fold = card.getByRole("button", { name: /^Settings/ });
  await fold.click();
  await expect(field("name")).toHaveAccessibleDescription(/Set in config.toml/);
  await expect(button(card, "Reset")).toBeHidden();

  await field("token").fill("   ");
  await button(card, "Save").click();
  await expect(card.getByRole("alert")).toContainText("`token` is blank");
  await field("token").clear();
  await expect(button(card, "Save")).toBeDisabled();

  await field("count").fill("-5");
  await button(card, "Save").click();
  await expect(card.getByRole("alert")).toContainText("a whole number from 0 up");
  await checkLooks(page, "settings-refused");
  await field("count").fill("5");
  await field("shift").fill("-5");
  await field("name").fill("chosen");
  await fold.click();
  await expect(fold).toContainText("Not saved");
  await visit();
  await page.getByRole("link", { name: "Plugins" }).click();
  await fold.click();
  await button(card, "Save").click();
  await expect(fold).not.toContainText("Not saved");
  const { settings } = await sideroom.call("GET", "/plugins/notes/settings");
  expect(settings.map(({ value }: { value: unknown }) => value)).toEqual([5, "chosen", -5]);

  await card.getByTitle("configured", { exact: true }).click();
  await expect(field("name")).toHaveValue("configured");
});
