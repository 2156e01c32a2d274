import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Draft } from "../state/drafts";
import { commands } from "../state/host";
import { t } from "../words";

interface Suggestion {
  label: string;
  usage?: string | null;
  description?: string;
  /** The whole draft, once this is chosen. */
  completed: string;
}

function suggestionsFor(text: string): Suggestion[] {
  const typed = /^\/(\S*)$/.exec(text)?.[1];
  if (typed === undefined) return [];
  const rank = (name: string) => (name === typed ? 0 : name.startsWith(typed) ? 1 : 2);
  return (commands.state.value?.commands ?? [])
    .filter(({ name }) => name.includes(typed))
    .sort((a, b) => rank(a.name) - rank(b.name))
    .map(({ name, usage, description }) => ({
      label: `/${name}`,
      usage,
      description,
      completed: `/${name} `,
    }));
}

/** The menu above a composer, with what its text box needs to drive it. */
export function useCompletion(draft: Draft) {
  const { text } = draft;
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [cursor, setCursor] = useState({ text, index: 0, isDismissed: false });
  if (cursor.text !== text) setCursor({ text, index: 0, isDismissed: false });
  const suggestions = cursor.isDismissed ? [] : suggestionsFor(text);
  const chosen = suggestions[cursor.index];
  useEffect(() => {
    list.current?.children[cursor.index]?.scrollIntoView({ block: "nearest" });
  }, [cursor.index]);

  /** Whether the menu took the key. */
  const takeKey = ({ key, shiftKey }: KeyboardEvent) => {
    if (!chosen || shiftKey) return false;
    if (key === "ArrowDown" || key === "ArrowUp") {
      const step = key === "ArrowDown" ? 1 : suggestions.length - 1;
      setCursor({ ...cursor, index: (cursor.index + step) % suggestions.length });
    } else if (key === "Escape") {
      setCursor({ ...cursor, isDismissed: true });
    } else if (key === "Tab" || (key === "Enter" && chosen.label !== text)) {
      draft.set(chosen.completed);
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
      aria-label={t().commands}
      tabIndex={0}
    >
      {suggestions.map((suggestion, index) => (
        <div
          key={suggestion.label}
          id={`${id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={suggestion === chosen}
          onMouseDown={(event) => {
            event.preventDefault();
            draft.set(suggestion.completed);
          }}
        >
          <code>
            <strong>{suggestion.label}</strong> {suggestion.usage}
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
