// The message that the user is writing, and completions of its words.

/** @import { Suggestion } from "../../sdk/generated/types.js" */

import { Conflict, Denied } from "../../sdk/failure.js";
import * as composer from "../../sdk/generated/composer.js";
import { need, wakeSoon } from "../bridge.js";
import { changeBoard } from "./board.js";
import { plain } from "./styled.js";

let hasProvider = false;

/** What a provider falls back on. Sideroom completes commands and files by itself. */
let provider = {
  /** @type {(lines: string[], line: number, column: number, options: object) => Promise<any>} */
  getSuggestions: async () => null,
  /** @type {(lines: string[], line: number, column: number, item: any, prefix: string) => any} */
  applyCompletion(lines, cursorLine, column, item, prefix) {
    const line = lines[cursorLine] ?? "";
    const start = line.slice(0, column - prefix.length) + item.value;
    const changed = lines.with(cursorLine, start + line.slice(column));
    return { lines: changed, cursorLine, cursorCol: start.length };
  },
};

/** @param {(current: typeof provider) => typeof provider} wrap */
export function addAutocompleteProvider(wrap) {
  provider = wrap(provider);
  hasProvider = true;
}

/** @type {(word: string) => Promise<Suggestion[]>} */
export async function suggest(word) {
  // The session's start adds the provider, and may have to ask the user, which a completion cannot.
  if (!hasProvider) wakeSoon();
  const { signal } = new AbortController();
  const found = await provider.getSuggestions([word], 0, word.length, { signal });
  return (found?.items ?? []).map((/** @type {any} */ item) => {
    const { lines } = provider.applyCompletion([word], 0, word.length, item, found.prefix);
    const label = item.label === item.value ? undefined : item.label;
    return {
      text: lines.join("\n").trimEnd(),
      description: plain(item.description ?? label ?? ""),
    };
  });
}

/** Only a shortcut can read the composer. Elsewhere it seems empty. */
export function getEditorText() {
  need("composer");
  return composer.text() ?? "";
}

/**
 * Only a call that the user caused may write there. Any other offers the text in a widget.
 * @param {string} text
 */
export function pasteToEditor(text) {
  need("composer");
  try {
    composer.setText(text);
  } catch (error) {
    if (!(error instanceof Conflict || error instanceof Denied)) throw error;
    changeBoard((board) => {
      board.draft = text || undefined;
    });
  }
}

/** @param {string} text */
export function setEditorText(text) {
  // A draft is replaced only by a call that has read it.
  getEditorText();
  pasteToEditor(text);
}
