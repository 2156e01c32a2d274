import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { CopyButton } from "../ui/buttons";

const LONGEST_HIGHLIGHTED = 32 * 1024;

const highlighter = signal<typeof import("./highlight") | null>(null);

function loadHighlighter() {
  void import("./highlight").then((loaded) => {
    highlighter.value = loaded;
  });
  return highlighter.value;
}

export function CodeBlock({ code, language }: { code: string; language?: string }) {
  const loaded = language && code.length <= LONGEST_HIGHLIGHTED ? loadHighlighter() : null;
  const html = useMemo(() => loaded?.highlight(code, language ?? ""), [loaded, code, language]);
  return (
    <div class="code-block">
      {/* The style sheet draws the label, which keeps it out of the message's text. */}
      <div class="code-head" data-language={language}>
        <CopyButton text={code} />
      </div>
      <pre tabIndex={0}>
        {html ? (
          // biome-ignore lint/security/noDangerouslySetInnerHtml: highlight.js escapes the code
          <code dangerouslySetInnerHTML={{ __html: html }} />
        ) : (
          <code>{code}</code>
        )}
      </pre>
    </div>
  );
}
