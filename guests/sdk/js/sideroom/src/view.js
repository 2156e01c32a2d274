// Views are data: `render` returns slots, and `action` answers what the user does in them.

/**
 * A screen of one client. `state` is what the plugin last had it remember there.
 * @typedef {{ name: "session" | "new-session", workspace: string, state: string }} Place
 */

export * from "./generated/view.js";
