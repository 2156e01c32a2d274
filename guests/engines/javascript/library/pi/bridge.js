// What the layer's core gives to its user interface and to its stand-ins for pi's packages.

export { need } from "../node/internal/grants.js";
export { callBuiltIn } from "./built-in-tools.js";
export { claimTimers, inCall, wakeSoon, whenQuiet } from "./calls.js";
export { complete } from "./models.js";
export { fromPiName, toPiCall } from "./tool-names.js";
export { piResultOf } from "./tool-results.js";
