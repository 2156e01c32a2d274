import { resolve } from "node:path";

/** A relative `SIDEROOM_BIN` starts at the repository's root. */
export const binary = resolve(
  import.meta.dirname,
  "../../..",
  process.env.SIDEROOM_BIN ?? "target/debug/sideroom",
);
