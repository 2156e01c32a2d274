import { Diff, isUnifiedDiff, linesOf, withoutGitHeaders } from "./Diff";

/** A command's output, which was laid out for a terminal. */
export function Printed({ text }: { text: string }) {
  if (isUnifiedDiff(text)) return <Diff lines={linesOf(withoutGitHeaders(text))} />;
  // After a long first cell, the second may start on the next line.
  const rows = linesOf(text.replace(/\n {16,}/g, "  ")).map((line) => line.split(/ {2,}/));
  // Two columns can wrap without losing their shape, and more cannot.
  if (rows.length > 1 && rows.every((cells) => cells.length === 2 && cells.every(Boolean))) {
    return (
      <dl class="printed" tabIndex={0}>
        {rows.map(([name, about], index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the lines never move
          <div key={index}>
            <dt>{name}</dt> <dd>{about}</dd>
          </div>
        ))}
      </dl>
    );
  }
  return (
    <div class={`printed ${/\S {2,}\S/.test(text) ? "columns" : ""}`} tabIndex={0}>
      {text}
    </div>
  );
}
