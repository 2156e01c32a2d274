// pi's `ctx.ui` and renderers, on Sideroom's views, cards and questions. Each part is loaded at first use.

import { load } from "sideroom:engine";
import { warnings } from "../../engine/unsupported.js";
import { onOutput } from "../../node/internal/output.js";
import { imply } from "../../sdk/manifest.js";
import { tellUser } from "../../sdk/notices.js";
import { add } from "../../sdk/registry.js";
import { claimTimers, fromPiName, inCall, need } from "../bridge.js";

/**
 * @typedef {object} Renderers
 * @property {Map<string, any>} tools
 * @property {Map<string, (...parameters: any[]) => any>} messages
 * @property {Map<string, (...parameters: any[]) => any>} entries
 * @property {Map<string, { description?: string, run(): unknown }>} shortcuts
 */

let hasDrawn = false;
let hasView = false;

/** @param {string} name */
const part = (name) => load(`/library/pi/ui/${name}.js`);

/** A part that may change the board. */
function drawing(/** @type {string} */ name) {
  hasDrawn = true;
  return part(name);
}

/** These restyle or listen to pi's own terminal. The extension's work does not depend on them. */
const WITHOUT_EFFECT = [
  "onTerminalInput",
  "setEditorComponent",
  "setHiddenThinkingLabel",
  "setTitle",
  "setWorkingIndicator",
  "setWorkingVisible",
];

const USES_COMPOSER = ["setEditorText", "getEditorText", "pasteToEditor"];
const USES_BOARD = ["setStatus", "setWidget", "setFooter", "setHeader", "setWorkingMessage"];

/** @type {(name: string, members: string[]) => [string, (...values: unknown[]) => unknown][]} */
const forward = (name, members) =>
  members.map((member) => [member, (...values) => drawing(name)[member](...values)]);

const currentTheme = () => load("/library/pi/packages/agent/theme.js").theme;

export function createUi() {
  return {
    ...Object.fromEntries([
      ...WITHOUT_EFFECT.map((name) => [name, () => () => {}]),
      ...forward("dialogs", ["select", "confirm", "input", "editor"]),
      ...forward("composer", [...USES_COMPOSER, "addAutocompleteProvider"]),
      ...forward("custom", ["custom"]),
      ...forward("widgets", ["setStatus"]),
    ]),
    /** @type {(message: string, type?: string) => void} */
    notify(message, type) {
      need("notices");
      const level = type === "warning" || type === "error" ? type : "info";
      const text = part("dialogs").shorten(part("styled").plain(`${message}`));
      if (text.trim()) tellUser(text, { level });
    },
    /** @type {(key: string, content: unknown, options?: { placement?: string }) => void} */
    setWidget(key, content, options) {
      const position = options?.placement === "belowEditor" ? "below" : "above";
      drawing("widgets").setWidget(`widget-${key}`, key, position, content);
    },
    setHeader: (/** @type {unknown} */ create) =>
      drawing("widgets").setWidget("header", "Header", "above", create),
    setFooter: (/** @type {unknown} */ create) =>
      drawing("widgets").setWidget("footer", "Footer", "below", create),
    setWorkingMessage: (/** @type {string | undefined} */ text) =>
      drawing("widgets").setStatus("working message", text),
    getEditorComponent: () => undefined,
    getToolsExpanded: () => Boolean(part("board").readBoard().expanded),
    setToolsExpanded: (/** @type {boolean} */ isOn) => drawing("view").setExpanded(isOn),
    get theme() {
      return currentTheme();
    },
    getAllThemes: () => [{ name: currentTheme().name, path: undefined }],
    getTheme: (/** @type {string} */ name) =>
      name === currentTheme().name ? currentTheme() : undefined,
    setTheme: () => ({ success: false, error: "a plugin cannot change Sideroom's theme" }),
  };
}

/**
 * Claims the hooks that the extension needs, and no others, since each costs a call.
 * @param {(...names: string[]) => boolean} uses Whether the extension's source mentions any.
 * @param {Renderers} renderers
 */
export function registerUi(uses, renderers) {
  const { tools, messages, entries, shortcuts } = renderers;
  onOutput((text) => text.includes("\x1b") && part("notifications").takeOutput(text));
  for (const name of [...WITHOUT_EFFECT, "setTheme"].filter((it) => uses(it))) {
    warnings.add(`ctx.ui.${name} has no effect, since it is for pi's own terminal`);
  }
  if (uses("notify")) imply({ permissions: ["notices"] });
  if (uses(...USES_COMPOSER)) imply({ permissions: ["composer"] });

  const drawn = [...tools].filter(([, tool]) => tool.renderCall || tool.renderResult);
  for (const name of new Set(drawn.flatMap(([piName]) => fromPiName(piName)))) {
    add("toolCard", name, (_, call) => part("cards").drawCall(tools, name, call));
  }
  const drawsEntries = messages.size + entries.size > 0;
  if (drawsEntries || uses("sendMessage") || uses("customType")) {
    add("entryCard", "", (stored) => part("cards").drawEntry(renderers, stored));
  }
  if (uses("addAutocompleteProvider")) {
    // Which words a provider completes is known only when it is asked.
    imply({ completions: [..."#$%&*+:;=?^~"] });
    claimTimers();
    add("completions", "", (word) => part("composer").suggest(word));
  }
  if (drawsEntries || shortcuts.size > 0 || uses(...USES_BOARD, ...USES_COMPOSER, "custom")) {
    hasView = true;
    add("render", "session", () => part("view").drawView(shortcuts));
    /** @type {(name: string, act: (view: any, target?: string) => unknown) => void} */
    const onAction = (name, act) =>
      add("action", name, (_, { action }) => inCall(() => act(drawing("view"), action.target)));
    onAction("shortcut", (view, key) => view.runShortcut(shortcuts, key));
    onAction("expand", (view, target) => view.setExpanded(target === "yes"));
    onAction("draft", (view, target) => view.settleDraft(target === "take"));
  }
}

/** Takes away what an earlier instance has shown, which this one knows nothing of. */
export function beforeSessionStart() {
  if (!hasView) return;
  drawing("board").changeBoard((/** @type {{ slots: object }} */ board) => {
    board.slots = {};
  });
}

export function afterCall() {
  if (!hasDrawn) return;
  part("widgets").redrawWidgets();
  part("board").finishRedraws();
}
