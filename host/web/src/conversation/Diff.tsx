import { diffLines } from "diff";
import { useState } from "preact/hooks";
import { t } from "../words";

const LINES_AT_FIRST = 500;
const LONGEST_DIFF_MS = 200;
const SIGNS: Partial<Record<string, string>> = { "+": "added", "-": "removed", "@": "hunk" };

/** The lines of a unified diff between two texts. */
export function linesBetween(before: string, after: string) {
  const options = { timeout: LONGEST_DIFF_MS, ignoreNewlineAtEof: true };
  const changes = diffLines(before, after, options) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return changes.flatMap(({ value, added, removed }) =>
    linesOf(value).map((line) => (added ? "+" : removed ? "-" : " ") + line),
  );
}

export const linesOf = (text: string) => text.replace(/\r?\n$/, "").split(/\r?\n/);

export function Diff({ lines }: { lines: string[] }) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? lines : lines.slice(0, LINES_AT_FIRST);
  return (
    <>
      <pre class="diff" tabIndex={0}>
        {shown.map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the lines never move
          <span key={index} class={SIGNS[line.charAt(0)]}>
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
