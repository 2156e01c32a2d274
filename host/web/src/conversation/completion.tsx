import { useCallback, useEffect, useId, useRef, useState } from "preact/hooks";
import { api, body } from "../api/client";
import { commands, loadCommands } from "../state/host";
import { toast } from "../state/notes";
import { mentionAtEnd, pluginWordAtEnd } from "../state/typed";
import { useLookup } from "../ui/useLookup";
import { t } from "../words";

const SEARCH_DELAY_MS = 60;

interface Suggestion {
  word: string;
  usage?: string;
  description?: string;
}

/** A command at the start of the text, or a mention or a plugin's word anywhere, that ends at the caret. */
const wordAt = (beforeCaret: string) =>
  /^\/\S*$/.exec(beforeCaret)?.[0] ??
  mentionAtEnd(beforeCaret) ??
  pluginWordAtEnd(beforeCaret) ??
  "";

function commandsFor(word: string): Suggestion[] {
  if (!word.startsWith("/")) return [];
  const typed = word.slice(1);
  const rank = (name: string) => (name === typed ? 0 : name.startsWith(typed) ? 1 : 2);
  return (commands.state.value?.commands ?? [])
    .filter(({ name }) => name.includes(typed))
    .sort((a, b) => rank(a.name) - rank(b.name))
    .map(({ name, usage, description }) => ({ word: `/${name}`, usage, description }));
}

function useFiles(word: string, workspace?: string): Suggestion[] {
  const typed = word.startsWith("@") ? word.slice(1) : null;
  const ask = useCallback(async () => {
    if (typed === null || !workspace) return;
    const params = { query: { workspace, typed } };
    // With no suggestions, a path can still be typed in full.
    return body(api.GET("/api/files", { params })).catch(() => undefined);
  }, [typed, workspace]);
  const mentions = useLookup(ask, SEARCH_DELAY_MS)?.mentions ?? [];
  if (typed === null) return [];
  // Until the server answers, those for an earlier word are narrowed down.
  const fitting = mentions.filter((it) => it.toLowerCase().includes(typed.toLowerCase()));
  return fitting.map((word) => ({ word }));
}

function usePlugins(word: string, workspace?: string, session?: string): Suggestion[] {
  const typed = workspace ? pluginWordAtEnd(word) : undefined;
  const ask = useCallback(async () => {
    if (!typed) return;
    const request = { body: { screen: { session, workspace }, word: typed } };
    const found = await body(api.POST("/api/completions", request)).catch(() => undefined);
    for (const text of found?.errors ?? []) toast({ level: "warning", text });
    return { typed, suggestions: found?.suggestions ?? [] };
  }, [typed, workspace, session]);
  const found = useLookup(ask, SEARCH_DELAY_MS);
  if (!typed || !found || found.typed[0] !== typed[0]) return [];
  // Until the plugins answer, those for an earlier word are narrowed down.
  const part = found.typed === typed ? "" : typed.slice(1).toLowerCase();
  const fitting = found.suggestions.filter(({ text }) => text.toLowerCase().includes(part));
  return fitting.map(({ text, description }) => ({ word: text, description }));
}

/** The menu above a composer, with what its text box needs to drive it. */
export function useCompletion(
  input: HTMLTextAreaElement | null,
  text: string,
  workspace?: string,
  session?: string,
) {
  const startsWithSlash = text.startsWith("/");
  useEffect(() => {
    if (startsWithSlash) void loadCommands({ session, workspace: workspace || undefined });
  }, [startsWithSlash, session, workspace]);
  const caret = input?.value === text ? input.selectionStart : text.length;
  const word = wordAt(text.slice(Math.max(0, caret - 1024), caret));
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [cursor, setCursor] = useState({ word, index: 0, isDismissed: false });
  if (cursor.word !== word) setCursor({ word, index: 0, isDismissed: false });
  const offered = [
    ...commandsFor(word),
    ...useFiles(word, workspace),
    ...usePlugins(word, workspace, session),
  ];
  const suggestions = cursor.isDismissed ? [] : offered;
  const chosen = suggestions[cursor.index];
  useEffect(() => {
    list.current?.children[cursor.index]?.scrollIntoView({ block: "nearest" });
  }, [cursor.index]);

  const complete = (suggestion: Suggestion) => {
    input?.setRangeText(`${suggestion.word} `, caret - word.length, caret, "end");
    input?.dispatchEvent(new Event("input"));
  };

  /** Whether the menu took the key. */
  const takeKey = ({ key, shiftKey }: KeyboardEvent) => {
    if (!chosen || shiftKey) return false;
    if (key === "ArrowDown" || key === "ArrowUp") {
      const step = key === "ArrowDown" ? 1 : suggestions.length - 1;
      setCursor({ ...cursor, index: (cursor.index + step) % suggestions.length });
    } else if (key === "Escape") {
      setCursor({ ...cursor, isDismissed: true });
    } else if (key === "Tab" || (key === "Enter" && chosen.word !== word)) {
      complete(chosen);
    } else {
      return false;
    }
    return true;
  };

  const menu = chosen && (
    <div
      ref={list}
      id={id}
      class="completions"
      role="listbox"
      aria-label={t().suggestions}
      tabIndex={0}
    >
      {suggestions.map((suggestion, index) => (
        <div
          key={`${suggestion.word} ${suggestion.description}`}
          id={`${id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={suggestion === chosen}
          onMouseDown={(event) => {
            event.preventDefault();
            complete(suggestion);
          }}
        >
          <code>
            <strong>{suggestion.word}</strong> {suggestion.usage}
          </code>
          <span>{suggestion.description}</span>
        </div>
      ))}
    </div>
  );
  const attributes = chosen && {
    "aria-controls": id,
    "aria-activedescendant": `${id}-${cursor.index}`,
  };
  return { menu, attributes, takeKey };
}
