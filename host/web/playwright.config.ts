import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
if (!executablePath) throw new Error("there is no chromium on PATH; install it, or set CHROMIUM");

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // Generous, since they only bound a failure.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    launchOptions: { executablePath },
    viewport: { width: 1360, height: 850 },
    locale: "en-US",
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
  },
  projects: [
    { name: "tests", testMatch: "*.test.ts" },
    { name: "bench", testMatch: "*.bench.ts", timeout: 1_800_000 },
  ],
});
