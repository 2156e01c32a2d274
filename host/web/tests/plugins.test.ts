import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLooks, expect, test } from "./support";
import { component, FROZEN, manifest } from "./support/components";
import { button, cardOf, consentOf, install, nameFrom } from "./support/plugins";

const NOTICES = 'permissions = ["notices"]';
const WITH_HOST = `${NOTICES}\nhttp.hosts = ["api.example.com"]`;

test("a plugin is installed by consent, updated, rolled back and removed", async ({
  page,
  visit,
  sideroom,
}) => {
  const file = join(sideroom.root, "notes.wasm");
  const [card, consent] = [cardOf(page), consentOf(page)];
  await visit("plugins");
  await install(page, file);
  await expect(page.getByRole("alert")).toContainText(file);
  await expect(page.getByRole("textbox")).toHaveValue(file);

  writeFileSync(file, component(manifest("1.0.0", NOTICES)));
  await button(page, "Install").click();
  await button(consent, "Decline").click();
  await expect(consent).toBeHidden();
  await expect(nameFrom(sideroom)).rejects.toThrow("unknown command");
  await install(page, file);
  await expect(consent).toContainText("Install notes 1.0.0?");
  await expect(consent.getByRole("listitem")).toHaveText("leave notes for you and for the model");
  await checkLooks(page, "consent");
  await button(consent, "Allow").click();
  await button(card, "Update").click();
  await expect(page.getByText("Version 1.0.0 is up to date.")).toBeVisible();

  writeFileSync(file, component(manifest("2.0.0", WITH_HOST)));
  await button(card, "Update").click();
  await expect(card).toContainText("Update to notes 2.0.0?");
  await expect(consent.getByRole("listitem")).toHaveText([/knows to api.example.com/]);
  expect(await nameFrom(sideroom)).toBe("notes 1.0.0");
  await button(consent, "Allow").click();
  await expect(button(card, "Roll back to 1.0.0")).toBeVisible();
  expect(await nameFrom(sideroom)).toBe("notes 2.0.0");
  await button(card, "Roll back to 1.0.0").click();
  await expect(button(card, "Roll back to 2.0.0")).toBeVisible();
  expect(await nameFrom(sideroom)).toBe("notes 1.0.0");

  await sideroom.call("PATCH", "/plugins/notes/settings", { name: "chosen" });
  for (const keepsData of [true, false]) {
    await button(card, "Remove").click();
    await page.getByRole("dialog").getByRole("checkbox").setChecked(keepsData);
    await button(page.getByRole("dialog"), "Remove").click();
    await expect(card).toBeHidden();
    await install(page, file);
    await button(consent, "Allow").click();
    await expect(card).toBeVisible();
    expect(await nameFrom(sideroom)).toBe(keepsData ? "chosen" : "notes 2.0.0");
  }
});

test("settings keep their types, and a secret is taken and never shown", async ({
  page,
  visit,
  sideroom,
}) => {
  const file = join(sideroom.root, "notes.wasm");
  const declared = `${WITH_HOST}
settings.limit = { default = 10, description = "How many notes to show" }
settings.quiet = { default = false, description = "File tickets without a notice" }
settings.labels = { default = ["note"], description = "Put on each ticket" }
secrets.token = { hosts = ["api.example.com"], header = "authorization" }`;
  writeFileSync(file, component(manifest("1.0.0", declared)));
  await visit("plugins");
  await install(page, file);
  await button(consentOf(page), "Allow").click();
  const card = cardOf(page);
  const field = (key: string) => card.getByLabel(key, { exact: true });
  const values = async () => {
    const { settings } = await sideroom.call("GET", "/plugins/notes/settings");
    return settings.map(({ value }: { value: unknown }) => value);
  };
  await button(card, "Settings").click();
  await field("name").fill("42");
  await field("quiet").check();
  await field("labels").fill('["bug", "todo"]');
  await field("token").fill(" hunter2 ");
  for (const [wrong, why] of [
    ["many", "limit needs a value like 10"],
    ["2.5", "`limit` cannot be 2.5"],
  ] as const) {
    await field("limit").fill(wrong);
    await button(card, "Save").click();
    await expect(card.getByRole("alert")).toContainText(why);
  }
  expect(await values()).toEqual([["note"], 10, "notes 1.0.0", false]);

  await field("limit").fill("25");
  await field("limit").press("Enter");
  await expect(button(card, "Save")).toBeDisabled();
  expect(await values()).toEqual([["bug", "todo"], 25, "42", true]);
  expect(await nameFrom(sideroom)).toBe("42");
  const stored = () => readFileSync(join(sideroom.home, "plugins/settings.json"), "utf8");
  expect(stored()).toContain('"hunter2"');
  await expect(field("token")).toHaveValue("");
  await expect(field("token")).toHaveAttribute("placeholder", /^Set/);
  await checkLooks(page, "settings");

  await button(card, "Erase").click();
  await expect(field("token")).toHaveAttribute("placeholder", "Not set");
  expect(stored()).not.toContain("hunter2");
  await card.getByTitle("10", { exact: true }).click();
  await expect(field("limit")).toHaveValue("10");
});

test("a plugin in the workspace waits for consent, and again once it has changed", async ({
  page,
  visit,
  main,
  sideroom,
}) => {
  const file = join(sideroom.folder("project/.sideroom/plugins"), "notes.wasm");
  const [card, consent] = [cardOf(page), consentOf(page)];
  writeFileSync(file, component(manifest("1.0.0", NOTICES)));
  await visit();
  await expect(main.root).toContainText("Waiting for your consent: notes");
  await page.getByRole("link", { name: "Review" }).click();
  await expect(consent).toContainText("Run notes 1.0.0 from this workspace?");
  await button(consent, "Decline").click();
  await expect(consent).toBeHidden();
  await expect(card.getByRole("switch")).toBeHidden();
  await expect(nameFrom(sideroom)).rejects.toThrow("unknown command");

  await button(card, "Review").click();
  writeFileSync(file, component(manifest("2.0.0", WITH_HOST)));
  await button(consent, "Allow").click();
  await expect(page.getByRole("alert")).toContainText("the plugin has changed");
  await expect(consent.getByRole("listitem")).toHaveCount(2);
  await button(consent, "Allow").click();
  await expect(card.getByRole("switch")).toBeChecked();
  expect(await nameFrom(sideroom)).toBe("notes 2.0.0");

  writeFileSync(file, component(manifest("1.0.0", NOTICES)));
  await button(card, "Update").click();
  await expect(consent).toContainText("Run notes 1.0.0 from this workspace?");
  expect(await nameFrom(sideroom)).toBe("notes 2.0.0");
});

test("a watched plugin shows its build and its mistake, and asks before it gets more", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  const folder = sideroom.folder("notes");
  const save = (toml: string) => writeFileSync(join(folder, "plugin.toml"), toml);
  save(manifest("1.0.0", NOTICES));
  writeFileSync(join(folder, "plugin.wasm"), component(manifest("1.0.0", NOTICES)));
  await sideroom.restart("--plugin", folder);
  await open();

  // Builds of one folder take turns, so this holds the build up until its input ends.
  const otherBuild = spawn("flock", [folder, "sh", "-c", "echo locked; cat"]);
  await once(otherBuild.stdout, "data");
  save(manifest("2.0.0", "permissions = <b>"));
  await expect(page.getByText("Building notes")).toHaveText("Building notes…");
  otherBuild.stdin.end();
  await expect(page.getByRole("alert")).toContainText("permissions = <b>");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("notes did not build");
  await main.send("/notes name");
  await expect(main.root.locator(".output")).toContainText("notes 1.0.0");
  await checkLooks(page, "build-failed");

  save(manifest("2.0.0", WITH_HOST));
  await page.getByRole("link", { name: "Review" }).click();
  const consent = consentOf(page);
  await expect(consent).toContainText("Load the new build of notes 2.0.0?");
  await expect(consent.getByRole("listitem")).toHaveText([/knows to api.example.com/]);
  await expect(page.locator(".build, .toasts .note")).toHaveCount(0);
  await checkLooks(page, "rebuild-consent");
  expect(await nameFrom(sideroom)).toBe("notes 1.0.0");
  await button(consent, "Allow").click();
  await expect(consent).toBeHidden();
  expect(await nameFrom(sideroom)).toBe("notes 2.0.0");
});

test("a plugin's panel comes with its install and goes with its removal", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  await open();
  await main.button("Folders").click();
  const { consent } = await sideroom.call("POST", "/plugins", { source: FROZEN });
  await expect(main.root).toContainText("Waiting for your consent: frozen");
  await main.send(`/allow ${consent.id}`);
  await page.getByRole("tab", { name: "Ice" }).click();
  await expect(page.getByRole("tabpanel", { name: "Ice" })).toBeVisible();
  await expect(main.root).not.toContainText("Waiting for your consent");
  await sideroom.call("POST", "/plugins/frozen/remove", {});
  await expect(page.getByRole("tabpanel")).toBeHidden();
});

test("a crash shows with its plugin's name and in its log, and a quarantine can be lifted", async ({
  page,
  open,
  main,
  sideroom,
}) => {
  const source = join(sideroom.root, "notes.wasm");
  writeFileSync(source, component(manifest("1.0.0")));
  await sideroom.call("POST", "/plugins", { source });
  const id = await open();
  await main.send("/notes panic <i>oops</i>");
  await expect(main.root.getByRole("alert").last()).toContainText(/notes.*<i>oops<\/i>/s);
  const crash = () => sideroom.run(id, "/notes panic again").catch(String);
  await expect.poll(crash, { intervals: [0] }).toContain("plugin-quarantined");

  await page.getByRole("link", { name: "Plugins" }).click();
  const card = cardOf(page);
  await expect(card.getByText("Quarantined", { exact: true })).toBeVisible();
  await button(card, "Log").click();
  await expect(card.locator("pre")).toContainText("<i>oops</i>");
  await checkLooks(page, "quarantine");
  await button(card, "Lift the quarantine").click();
  await expect(button(card, "Restart")).toBeVisible();
  expect(await nameFrom(sideroom)).toBe("notes 1.0.0");
});

test.describe("in Chinese", () => {
  test.use({ locale: "zh-CN" });

  test("a consent words each kind of grant, and hides no character", async ({
    page,
    visit,
    sideroom,
  }) => {
    const file = join(sideroom.root, "notes.wasm");
    const asked = `permissions = ["sessions", "all-sessions", "call-tools", "notices", "model"]
files = { read = ["docs/**", "~/a\\u202eb"], write = ["**"] }
exec.programs = ["git"]
http = { hosts = ["localhost:8080"], ask = true }
secrets.token = { hosts = ["localhost:8080"], header = "authorization" }`;
    writeFileSync(file, component(manifest("1.0.0", asked)));
    await visit("plugins");
    await install(page, file);
    const consent = consentOf(page);
    await expect(consent).toContainText("安装 notes 1.0.0？");
    await expect(consent.getByRole("listitem")).toHaveText(Array(12).fill(/\p{Script=Han}/u));
    await expect(consent).toContainText("读取会话目录中的 docs/**");
    await expect(consent).toContainText("读取 ~/a\\u{202e}b");
    await expect(consent).toContainText("让你的密钥 token 发送到 localhost:8080");
    await checkLooks(page, "consent-chinese");
  });
});
