import type { Page } from "@playwright/test";

/** Types 你 through an input method, and commits it with Enter as Chrome does and as Safari does. */
export async function commitCandidate(page: Page) {
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "ni", selectionStart: 2, selectionEnd: 2 });
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter" });
  await input.send("Input.insertText", { text: "你" });
  const late = { type: "keyDown", key: "Enter", text: "\r", windowsVirtualKeyCode: 229 } as const;
  await input.send("Input.dispatchKeyEvent", late);
}
