// Reads what the user types as the host and the terminal do. tests/vectors/typing.json holds them
// all to the same rules.

/** Tells `!ls` from a message such as `![a](b)`. */
export const isShellCommand = (text: string) => /^!\p{White_Space}*[\w./~($"']/u.test(text);

/** Gives the `@word` that ends a text, unless its `@` is inside a word or a path. */
export const mentionAtEnd = (text: string) =>
  /(?<![\w@./\\-])@[^\p{White_Space}@]*$/u.exec(text)?.[0];

/** Gives the word that ends a text, if it starts with a character that a plugin can claim. */
export const pluginWordAtEnd = (text: string) =>
  /(?<!\P{White_Space})[#$%&*+:;=?^~]\P{White_Space}*$/u.exec(text)?.[0];
