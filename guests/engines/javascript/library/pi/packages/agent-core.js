// pi-agent-core. Extensions import its types; its agent loop has no counterpart in a plugin.

export { uuidv7 } from "./ai/index.js";
