// node:timers.

import * as timers from "../web/timers.js";

export * from "../web/timers.js";
export default { ...timers };
