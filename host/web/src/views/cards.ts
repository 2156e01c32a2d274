import { effect, signal, untracked } from "@preact/signals";
import { createContext } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { api, body } from "../api/client";
import { isCutOff, onFrame } from "../api/events";
import type { Card, Frame, Schemas } from "../api/types";
import type { LiveSession } from "../state/live-session";
import { addNote } from "../state/notes";
import { language } from "../words";
import type { Passages } from "./passages";

/** How many more cards than messages are kept, whatever a plugin writes into the log. */
const MOST_BEYOND_MESSAGES = 500;

/** The cards that plugins draw for the loaded messages of the main conversation. */
export class Cards {
  /** By the ids of their entries, oldest first. */
  readonly byId = signal(new Map<number, Card>());
  /** The stretch of the log whose cards are current. */
  private covered: { from: number; before: number } | undefined;
  private hasGrown = false;
  private isReading = false;
  /** Counts the times that all cards became stale. */
  private age = 0;
  /** Those that can draw cards. */
  private plugins: string[] = [];
  private readonly reported = new Set<string>();

  constructor(
    private readonly session: LiveSession,
    readonly passages: Passages,
  ) {}

  follow() {
    const stops = [
      onFrame((frame) => this.hear(frame)),
      effect(() => {
        if (language.value && !isCutOff.value) untracked(() => this.outdate());
      }),
      this.session.messages.subscribe(() => void this.catchUp()),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }

  /** The id from which the transcript shows the log. */
  private get first() {
    const { hasMore, owner, messages } = this.session;
    return hasMore.peek() || owner.peek() ? Number(messages.peek()[0]?.id ?? 0) : 0;
  }

  private get room() {
    return this.session.messages.peek().length + MOST_BEYOND_MESSAGES;
  }

  private hear({ type, data }: Frame) {
    if (type === "host.plugins" || type === "host.reset") this.outdate();
    if (type === "view.stale" && (!this.covered || this.plugins.includes(data.plugin)))
      this.outdate();
    const mayHaveCard =
      type === "view.entry" || (type === "session.message" && data.message.role === "tool");
    if (mayHaveCard && data.session === this.session.id) {
      this.hasGrown = true;
      void this.catchUp();
    }
  }

  private outdate() {
    this.covered = undefined;
    this.age++;
    void this.catchUp();
  }

  private missing() {
    const { covered, first } = this;
    if (!this.session.isLoaded.peek()) return null;
    if (!covered) return { from: first };
    if (this.plugins.length === 0) return null;
    if (this.hasGrown) return { from: covered.before };
    const canGoBack = first < covered.from && this.byId.peek().size < this.room;
    return canGoBack ? { from: first, before: covered.from } : null;
  }

  /** One request at a time, until nothing is missing. */
  private async catchUp() {
    const query = this.isReading ? null : this.missing();
    if (!query) return;
    const age = this.age;
    this.isReading = true;
    this.hasGrown = false;
    const params = { path: { id: this.session.id }, query };
    // A server or a session that has gone is explained elsewhere, and the next frame tries again.
    const answer = await body(api.GET("/api/sessions/{id}/cards", { params })).catch(() => null);
    this.isReading = false;
    if (!answer) return;
    this.take(answer, age === this.age);
    await this.catchUp();
  }

  private take({ cards, from, before, plugins, errors }: Schemas["Cards"], isCurrent: boolean) {
    this.plugins = plugins;
    const { covered, first } = this;
    if (isCurrent) {
      const touched =
        covered && from <= covered.before && covered.from <= before ? covered : { from, before };
      // Cards above the loaded messages are dropped, and so no longer covered.
      const start = Math.min(Math.max(first, Math.min(from, touched.from)), before);
      this.covered = { from: start, before: Math.max(before, touched.before) };
    }
    const old = [...this.byId.peek().values()];
    const kept = old.filter(({ id }) => id >= first && (id < from || id >= before));
    if (cards.length > 0 || kept.length < old.length) {
      const all = [...kept, ...cards].sort((a, b) => a.id - b.id).slice(-this.room);
      this.byId.value = new Map(all.map((card) => [card.id, card]));
    }
    for (const text of errors.filter((it) => !this.reported.has(it))) {
      this.reported.add(text);
      addNote(this.session.id, { level: "warning", text });
    }
  }
}

/** Given only in the main conversation. */
export const CardContext = createContext<Cards | null>(null);

export function useCards(session: LiveSession, passages: Passages) {
  const cards = useMemo(() => new Cards(session, passages), [session, passages]);
  useEffect(() => cards.follow(), [cards]);
  return cards;
}
