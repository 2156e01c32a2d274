import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { test as base, checkLooks, expect, inEachLanguage } from "./support";

/** `port` is that of a server of the user's own, which answers "served" and the path. */
const test = base.extend<{ port: number }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it
  port: async ({}, use) => {
    const server = createServer((request, response) => response.end(`served ${request.url}\n`));
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use((server.address() as AddressInfo).port);
    server.close().closeAllConnections();
  },
});

const curl = (host: string, port: number, path: string) =>
  `curl -s ${host.endsWith(".localhost") ? "--noproxy '' " : ""}http://${host}:${port}${path}`;

const pushing = (remote: string) => ({
  command: `git push ${remote}`,
  access: "unconfined",
  reason: "to publish",
});

inEachLanguage((locale) => {
  test("a running command asks about a port and then a host, beside its output", async ({
    page,
    open,
    main,
    model,
    words,
    port,
  }) => {
    await open();
    await main.send("Fetch");
    const [local, named] = [curl("127.0.0.1", port, "/a"), curl("shop.localhost", port, "/b")];
    (await model.asked()).call("bash", { command: `${local}; ${named}` });
    const picker = main.approval.getByRole("combobox");
    await expect(main.approval.locator("strong")).toHaveText(words.rules.port(port));
    await expect(picker.locator(":checked")).toHaveText(words.forThisCommand);
    await main.button(words.allow).click();

    await expect(main.approval.locator("strong")).toHaveText(
      words.rules.host(`shop.localhost:${port}`),
    );
    await expect(main.root.locator(".tool-output")).toHaveText("served /a");
    await picker.selectOption({ label: words.lasting.session(words.remembered.host) });
    await checkLooks(page, `connection-${locale}`);
    await main.button(words.allow).press("Enter");

    (await model.asked("served /b")).call("bash", { command: `${named}; ${local}` });
    await expect(main.approval.locator("strong")).toHaveText(words.rules.port(port));
    await main.button(words.denyWithReason).click();
    await page.keyboard.type("Use the Copy");
    await page.reload();
    await expect(main.box).toBeFocused();
    await checkLooks(page, `reason-${locale}`);
    await main.approval.getByRole("textbox", { name: words.reason }).press("Enter");
    expect((await model.asked("Their reason: Use the Copy")).history).toContain("served /b");
  });

  test("the permissions screen lists, adds and revokes", async ({
    page,
    sideroom,
    open,
    main,
    model,
    words,
    port,
  }) => {
    sideroom.env = { STRIPE_KEY: "made-up" };
    await sideroom.configure('[commands]\nhosts = ["*.shop.localhost"]');
    writeFileSync(join(sideroom.folder(".tool"), "settings"), "opened\n");
    await open();
    await main.send("Push");
    const picker = main.approval.getByRole("combobox");
    (await model.asked()).call("bash", pushing("one"));
    await picker.selectOption({ label: words.lasting.session(words.remembered.command) });
    await main.button(words.allow).click();
    (await model.asked("Exit code")).call("bash", pushing("two"));
    await expect(main.approval).toContainText("git push two");
    await picker.selectOption({
      label: words.lasting.workspace(words.anyCommand("git push", words.accesses.unconfined)),
    });
    await checkLooks(page, `prefix-${locale}`);
    await main.button(words.allow).press("Enter");
    (await model.asked("Exit code")).call("bash", pushing("three"));
    const reply = await model.asked("Exit code");

    await main.send("/permissions");
    const dialog = page.getByRole("dialog", { name: words.permissions });
    const rows = (scope: keyof typeof words.permissionScopes) =>
      dialog.getByRole("region", { name: words.permissionScopes[scope] }).getByRole("listitem");
    await expect(rows("config")).toHaveText([words.rules.host("*.shop.localhost")]);
    await expect(rows("session")).toContainText(["git push one"]);
    await expect(dialog.getByRole("region", { name: words.withheld })).toContainText("STRIPE_KEY");
    const add = async (kind: string, text: string) => {
      await dialog.getByRole("combobox", { name: words.ruleKind }).selectOption(kind);
      await dialog.getByRole("textbox").fill(text);
      await dialog.getByRole("textbox").press("End");
      await page.keyboard.press("Enter");
    };
    await add("host", "https://shop.localhost/");
    await expect(dialog.getByRole("alert")).toContainText("is not a host");
    await add("port", "70000");
    await expect(dialog.getByRole("alert")).toHaveText(words.notAPort);
    for (const [kind, text] of Object.entries({
      host: "Mirror.localhost",
      port: `${port}`,
      read: "~/.tool",
    })) {
      await add(kind, text);
      await expect(
        rows("workspace").filter({ hasText: text.replace("~", sideroom.root) }),
      ).toHaveCount(1);
    }
    await checkLooks(page, `permissions-${locale}`);
    const prefix = rows("workspace").filter({
      hasText: words.rules.command("git push", words.accesses.unconfined),
    });
    // With no key between them, this Enter and the form's could count as one doubled press.
    await page.keyboard.press("Shift+Tab");
    await prefix.getByRole("button", { name: words.revoke }).press("Enter");
    await expect(prefix).toBeHidden();
    await expect(
      dialog.getByRole("heading", { name: words.permissions, exact: true }),
    ).toBeFocused();
    await page.keyboard.press("Escape");
    await expect(main.box).toBeFocused();

    reply.call("bash", { command: `cat ~/.tool/settings; ${curl("127.0.0.1", port, "/c")}` });
    (await model.asked("opened\\nserved /c")).call("bash", pushing("four"));
    await expect(main.approval).toContainText("git push four");
    await main.button(words.permissions).click();
    await expect(rows("workspace")).toHaveCount(3);
  });
});

test("a job asks when no turn runs", async ({ sideroom, open, main, model, words, port }) => {
  await open();
  await main.send("Start it");
  const command = `until [ -e go ]; do sleep 0.05; done; ${curl("127.0.0.1", port, "/job")}`;
  (await model.asked()).call("bash", { command, background: true });
  const reply = await model.asked("Started");
  const id = /Started ([^.]+)\./.exec(reply.history)?.[1];
  reply.end("It runs.");
  await expect(main.root.getByText(words.finished)).toBeAttached();
  writeFileSync(join(sideroom.workspace, "go"), "");
  await expect(main.approval).toContainText("This background job waits");
  await main.button(words.allow).click();
  await main.send("And?");
  (await model.asked("And?")).call("job_output", { id, wait: 60 });
  await model.asked("served /job");
});

test("/permissions opens its screen from the new-session page too, and is text with arguments", async ({
  page,
  visit,
  main,
  words,
}) => {
  await visit();
  await main.send("/permissions ");
  await expect(page.getByRole("dialog")).toContainText(words.noPermissions);
  await page.getByRole("dialog").getByRole("button", { name: words.close }).click();
  await expect(main.box).toBeFocused();
  await main.send("/permissions allow port 5432");
  await expect(main.root.locator(".note")).toContainText("Connect to port 5432");
});

test("what the sandbox stops is one note in the conversation, however often it happens", async ({
  page,
  sideroom,
  open,
  main,
  model,
}) => {
  writeFileSync(join(sideroom.folder(".made-up"), "token"), "made up");
  await open();
  for (const turn of ["First", "Second"]) {
    await main.send(turn);
    (await model.asked(turn)).call("bash", { command: "cat ~/.made-up/token 2>/dev/null; true" });
    (await model.asked("The sandbox stopped")).end(`${turn} done.`);
    await expect(main.messages.last()).toHaveText(`${turn} done.`);
  }
  await expect(page.locator(".note")).toHaveText([/^The sandbox stopped a read of .*\.made-up/]);
  await expect(page.locator(".toasts .note")).toHaveCount(0);
  await checkLooks(page, "stopped");
});
