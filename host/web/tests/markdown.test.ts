import { expect, test } from "./support";

test("Markdown is drawn, and code is highlighted and copied", async ({
  page,
  context,
  open,
  main,
  exchange,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open();
  const code = 'fn main() { println!("<a> &amp;"); }';
  await exchange(
    "Show me",
    `# Plan\n\n**a** &lt; b &#169; \`&lt;\` &amp;lt;\n\n3. x\n4. y\n\n| k |\n|---|\n| v |\n\n\`\`\`rust\n${code}\n\`\`\``,
  );
  const answer = main.messages.last();
  await expect(answer.getByRole("heading")).toHaveText("Plan");
  await expect(answer.locator("p")).toHaveText("a < b © &lt; &lt;");
  await expect(answer.locator("ol")).toHaveAttribute("start", "3");
  await expect(answer.getByRole("cell")).toHaveText("v");
  await expect(answer.locator(".hljs-keyword")).toHaveText("fn");
  await expect(answer.locator("pre")).toHaveText(code);
  await answer.getByRole("button", { name: "Copy" }).click();
  await expect(answer.getByRole("button", { name: "Copied" })).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(code);
});

test("hostile Markdown stays text", async ({ open, main, exchange, sideroom }) => {
  await open();
  const tags = [
    "<script>document.title = 'ran'</script>",
    "<img src=x onerror=alert(1)>",
    "<iframe src='/'></iframe>",
    "<style>body { display: none }</style>",
    "<svg onload=alert(1)></svg>",
  ];
  const picture = `${sideroom.origin}/picture.png`;
  const links = [
    "[a](javascript:alert(1)) [b](JaVa&#115;cript:alert(1)) [c](data:text/html,x) [d](#token=x)",
    `<javascript:alert(1)> [e][ref] ![picture](${picture})`,
    "[ref]: vbscript:x",
  ];
  const fence = '```html"><b>\n</code><img src=x>\n```\n\n```html\n</code><img src=x>\n```';
  await exchange("<b>mine</b>", [...tags, ...links, fence].join("\n\n"));

  await expect(main.messages.first()).toHaveText("<b>mine</b>");
  const answer = main.root.locator(".markdown");
  for (const tag of tags) await expect(answer).toContainText(tag);
  await expect(answer.locator(".hljs-tag").first()).toBeVisible();
  await expect(answer.locator("script, img, iframe, style, b, [onload]")).toHaveCount(0);
  await expect(answer.locator("a")).toHaveText(["picture"]);
  await expect(answer.locator("a")).toHaveAttribute("href", picture);
  await expect(answer.locator("a")).toHaveAttribute("rel", "noopener noreferrer");
});

test("Markdown that is nested without end still shows", async ({ open, main, exchange }) => {
  await open();
  await exchange("Deep", `${">".repeat(200)} bottom`);
  await expect(main.messages.last()).toContainText("bottom");
  await exchange("Deeper", `${">".repeat(20_000)} floor`);
  await expect(main.messages.last()).toContainText("floor");
});
