import { createHash } from "node:crypto";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vite";

// The server embeds this folder. It serves only the files at its top, and lets browsers keep them.
const outDir = join(import.meta.dirname, "../../bundle/page");
const LICENSES = "licenses.txt";

function hashLicenses({ dir = outDir }: { dir?: string }) {
  const file = join(dir, LICENSES);
  const hash = createHash("sha256").update(readFileSync(file)).digest("hex").slice(0, 8);
  renameSync(file, join(dir, `licenses-${hash}.txt`));
}

export default defineConfig({
  plugins: [{ name: "hash-licenses", writeBundle: hashLicenses }],
  build: {
    outDir,
    emptyOutDir: true,
    assetsDir: "",
    assetsInlineLimit: 0,
    modulePreload: false,
    target: ["chrome123", "firefox140", "safari17.5"],
    license: { fileName: LICENSES },
  },
});
