import { useState } from "preact/hooks";
import { t } from "../words";

const LINES_AT_FIRST = 500;
const SIGNS: Partial<Record<string, string>> = { "+": "added", "-": "removed" };

export const linesOf = (text: string) => text.replace(/\r?\n$/, "").split(/\r?\n/);

export const isUnifiedDiff = (text: string) => /^--- .*\n\+\+\+ .*\n@@ -\d/m.test(text);

/** Those that only repeat a file's names. One that tells of a new mode or a rename stays. */
export const withoutGitHeaders = (diff: string) =>
  diff.replace(/^diff --git .*\n(index .*\n)?(?=--- )/gm, "");

/** A file's two names start like a removed and an added line, but come just before a hunk. */
function kindOf(lines: string[], index: number) {
  const namesFileAt = (at: number) => isUnifiedDiff(lines.slice(at, at + 3).join("\n"));
  if (namesFileAt(index) || (index > 0 && namesFileAt(index - 1))) return "file";
  const sign = lines[index]?.charAt(0) ?? "";
  return sign.trim() ? (SIGNS[sign] ?? "hunk") : undefined;
}

export function Diff({ lines }: { lines: string[] }) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? lines : lines.slice(0, LINES_AT_FIRST);
  return (
    <>
      <pre class="diff" tabIndex={0}>
        {shown.map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the lines never move
          <span key={index} class={kindOf(lines, index)}>
            {`${line}\n`}
          </span>
        ))}
      </pre>
      {shown.length < lines.length && (
        <button type="button" class="button quiet" onClick={() => setWhole(true)}>
          {t().showAllLines(lines.length)}
        </button>
      )}
    </>
  );
}
