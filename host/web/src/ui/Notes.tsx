import { CircleAlert, Info, SquareTerminal, TriangleAlert, X } from "lucide-preact";
import { dismiss, type Note, toasts } from "../state/notes";
import { t } from "../words";
import { IconButton } from "./buttons";
import { Printed } from "./Printed";
import { withoutEscapes } from "./printable";

const ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

export function NoteCard({ note }: { note: Note & { id?: number } }) {
  const { level, source, text, id, isOutput } = note;
  const Icon = isOutput ? SquareTerminal : ICONS[level];
  const shown = withoutEscapes(text);
  return (
    <div
      class={`note ${level} ${isOutput ? "output" : ""}`}
      role={level === "error" ? "alert" : "status"}
    >
      <Icon />
      <div class="plain">
        {source && <strong>{source} </strong>}
        {isOutput ? <Printed text={shown} /> : shown}
      </div>
      {id !== undefined && <IconButton icon={X} label={t().dismiss} onClick={() => dismiss(id)} />}
    </div>
  );
}

export function Problem({ text, source }: { text?: string | null; source?: string }) {
  return text ? <NoteCard note={{ level: "error", text, source }} /> : null;
}

export function Toasts() {
  return (
    <div class="toasts" aria-live="polite">
      {toasts.value.map((note) => (
        <NoteCard key={note.id} note={note} />
      ))}
    </div>
  );
}
