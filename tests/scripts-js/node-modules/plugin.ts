// Runs the cases, whose expected values `node in-node.js` checks against the real Node.

import { command, manifest } from "sideroom";
import { play } from "./cases/index.js";

manifest({
  name: "node-modules",
  files: { read: ["**"], write: ["**"] },
  exec: { programs: ["cat", "no-such-program", "printf", "sh", "sleep", "tee"] },
});

command("cases", play);
