// Names of keys, and the bytes that a terminal sends for them.

/** @type {Record<string, string>} */
const SEQUENCES = {
  escape: "\x1b",
  enter: "\r",
  tab: "\t",
  "shift+tab": "\x1b[Z",
  space: " ",
  backspace: "\x7f",
  delete: "\x1b[3~",
  insert: "\x1b[2~",
  home: "\x1b[H",
  end: "\x1b[F",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
};

/** By their bits in the kitty protocol. */
const MODIFIERS = ["shift", "alt", "ctrl", "super"];

/** @type {Record<string, string>} */
const ALIASES = { esc: "escape", return: "enter", pageup: "pageUp", pagedown: "pageDown" };

/** @type {Record<string, string>} */
const SYMBOLS = {
  ...{ backtick: "`", hyphen: "-", equals: "=", leftbracket: "[", rightbracket: "]", plus: "+" },
  ...{ backslash: "\\", semicolon: ";", quote: "'", comma: ",", period: ".", slash: "/" },
  ...{ question: "?", colon: ":", asterisk: "*", underscore: "_", hash: "#", at: "@" },
};

/** `Key.up` is "up", and `Key.ctrlShift("u")` is "ctrl+shift+u". */
export const Key = new Proxy(/** @type {Record<string, any>} */ ({}), {
  get(_, name) {
    if (typeof name !== "string") return undefined;
    const words = name.split(/(?=[A-Z])/).map((word) => word.toLowerCase());
    if (!words.every((word) => MODIFIERS.includes(word))) return SYMBOLS[name] ?? name;
    return (/** @type {string} */ key) => [...words, key].join("+");
  },
});

/**
 * What a terminal sends for a key such as "ctrl+s". None if that is no key.
 * @param {string} id
 */
export function sequenceOf(id) {
  const words = id.toLowerCase().split(/\+(?=.)/);
  const last = words.pop() ?? "";
  const name = ALIASES[last] ?? last;
  const base = Object.hasOwn(SEQUENCES, name) ? `${SEQUENCES[name]}` : name;
  if (base === name && [...name].length !== 1) return undefined;
  if (!words.every((word) => MODIFIERS.includes(word))) return undefined;
  if (words.length === 0) return base;
  const [held, isLetter] = [words.join("+"), /^[a-z]$/.test(name)];
  if (held === "shift" && name === "tab") return SEQUENCES["shift+tab"];
  if (held === "shift" && isLetter) return name.toUpperCase();
  if (held === "alt" && isLetter) return `\x1b${name}`;
  if (held === "ctrl" && isLetter && !"im".includes(name)) {
    return String.fromCharCode(name.charCodeAt(0) - 96);
  }
  const bits = words.reduce((sum, word) => sum + 2 ** MODIFIERS.indexOf(word), 1);
  if (!base.startsWith("\x1b[")) return `\x1b[${base.codePointAt(0)};${bits}u`;
  return `\x1b[${base.slice(2, -1) || 1};${bits}${base.at(-1)}`;
}

/** @type {(data: string, id: string) => boolean} */
export const matchesKey = (data, id) => data === sequenceOf(id);

/** @param {string} data */
export function parseKey(data) {
  if (data !== " " && decodePrintableKey(data)) return data;
  const names = [...Object.keys(SEQUENCES), ..."abcdefghijklmnopqrstuvwxyz"];
  for (const held of ["", "shift+", "ctrl+", "alt+", "shift+ctrl+", "ctrl+alt+"]) {
    const name = names.find((it) => matchesKey(data, held + it));
    if (name) return held + name;
  }
  return undefined;
}

/** @param {string} data */
export const decodePrintableKey = (data) => (/^\P{Cc}$/u.test(data) ? data : undefined);

// Keys arrive as single presses, and printable ones as themselves.
export const decodeKittyPrintable = () => undefined;
export const isKeyRelease = () => false;
export const isKeyRepeat = () => false;
export const isKittyProtocolActive = () => false;

/** @type {Record<string, string[]>} */
const BINDINGS = {
  "app.interrupt": ["escape"],
  "app.tools.expand": ["ctrl+o"],
  "tui.editor.cursorUp": ["up"],
  "tui.editor.cursorDown": ["down"],
  "tui.editor.cursorLeft": ["left"],
  "tui.editor.cursorRight": ["right"],
  "tui.editor.deleteCharBackward": ["backspace"],
  "tui.input.newLine": ["shift+enter", "ctrl+j"],
  "tui.input.submit": ["enter"],
  "tui.input.tab": ["tab"],
  "tui.select.up": ["up"],
  "tui.select.down": ["down"],
  "tui.select.pageUp": ["pageUp"],
  "tui.select.pageDown": ["pageDown"],
  "tui.select.confirm": ["enter"],
  "tui.select.cancel": ["escape", "ctrl+c"],
};

const keybindings = {
  getKeys: (/** @type {string} */ binding) => BINDINGS[binding] ?? [],
  /** @type {(data: string, binding: string) => boolean} */
  matches: (data, binding) => (BINDINGS[binding] ?? []).some((id) => matchesKey(data, id)),
};

export const getKeybindings = () => keybindings;
