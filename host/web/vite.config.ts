import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // The server embeds this folder, and serves only the files at its top.
    outDir: "../../bundle/page",
    emptyOutDir: true,
    assetsDir: "",
    assetsInlineLimit: 0,
    modulePreload: false,
    target: ["chrome123", "firefox140", "safari17.5"],
    license: { fileName: "licenses.txt" },
  },
});
