// What the page tells the user, and no log keeps.

import { signal } from "@preact/signals";
import { explain } from "../api/client";
import type { Level } from "../api/types";

const NOTES_KEPT = 200;
const TOASTS_SHOWN = 4;
const TOAST_MS = 6000;

export interface Note {
  level: Level;
  text: string;
  /** A plugin's name, or the command that gave this output. */
  source?: string | null;
  /** Of a command, which may have laid it out in columns. */
  isOutput?: boolean;
}

export type SessionNote = Note & { id: number; session: string; at: number };

export const notes = signal<SessionNote[]>([]);
export const toasts = signal<(Note & { id: number })[]>([]);
let nextId = 1;

const differs = (a: Note, b: Note) => a.text !== b.text || (a.source ?? "") !== (b.source ?? "");

/** Shows it in a session's transcript. A repeat takes its forerunner's place. */
export function addNote(session: string, note: Note) {
  const id = nextId++;
  const others = notes.peek().filter((it) => it.session !== session || differs(it, note));
  notes.value = [...others, { ...note, session, id, at: Date.now() }].slice(-NOTES_KEPT);
  return id;
}

/** A warning or an error stays until it is dismissed. */
export function toast(note: Note) {
  const id = nextId++;
  const others = toasts.peek().filter((it) => differs(it, note));
  toasts.value = [...others, { ...note, id }].slice(-TOASTS_SHOWN);
  if (note.level === "info") setTimeout(() => dismiss(id), TOAST_MS);
}

export function dismiss(id: number) {
  toasts.value = toasts.peek().filter((it) => it.id !== id);
  notes.value = notes.peek().filter((it) => it.id !== id);
}

export function report(error: unknown, source?: string) {
  toast({ level: "error", text: explain(error), source });
}
