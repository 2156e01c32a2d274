// A view's tables, bars, selects and styled lines.
// biome-ignore-all lint/suspicious/noArrayIndexKey: rows and spans have only their places

import { useId } from "preact/hooks";
import type { Schemas, Tagged, ViewNode } from "../api/types";
import { Picker } from "../ui/Picker";
import type { Owner } from "./Nodes";

const STYLES = ["bold", "italic", "struck", "code"] as const;

export function Table({ table: { columns, rows } }: { table: Tagged<ViewNode, "table"> }) {
  return (
    <div class="markdown">
      <div class="table" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map((name, column) => (
                <th key={column}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                {columns.map((_, column) => (
                  <td key={column}>{cells[column]}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

export function Progress({ progress }: { progress: Tagged<ViewNode, "progress"> }) {
  const { label, total } = progress;
  const done = Math.min(progress.done, total);
  const id = useId();
  return (
    <div class="view-progress">
      <progress aria-labelledby={id} value={done} max={total || 1} />
      <span class="muted">{`${done}/${total}`}</span>
      <span id={id}>{label}</span>
    </div>
  );
}

export function Select({ select, owner }: { select: Schemas["Select"]; owner: Owner }) {
  const { label, choices, action } = select;
  // Keyed by their places, since an object would put values that look like numbers first.
  const options = Object.fromEntries(choices.map((choice, index) => [index, choice.label]));
  const picked = choices.findIndex((choice) => choice.value === select.value);
  const pick = (index: string) => {
    const value = choices[Number(index)]?.value;
    if (value !== undefined) void owner.screen.tryAct(owner.plugin, { action, values: { value } });
  };
  return (
    <div class="view-select">
      <span aria-hidden="true">{label}</span>
      <Picker<string>
        label={label}
        value={picked < 0 ? "…" : `${picked}`}
        options={options}
        onPick={pick}
      />
    </div>
  );
}

export function Lines({ lines }: { lines: Schemas["Span"][][] }) {
  const classOf = (span: Schemas["Span"]) =>
    [span.tone, ...STYLES.filter((style) => span[style])].join(" ");
  return (
    <div class="view-lines plain">
      {lines.map((spans, row) => (
        <div key={row}>
          {spans.map((span, index) => (
            <span key={index} class={`toned ${classOf(span)}`}>
              {span.text}
            </span>
          ))}
        </div>
      ))}
    </div>
  );
}
