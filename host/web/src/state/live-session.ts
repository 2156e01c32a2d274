import { computed } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { api, body, byId, isNotFound } from "../api/client";
import { onFrame } from "../api/events";
import { Mirror } from "../api/mirror";
import type { Frame, Schemas, WhenBusy } from "../api/types";
import { t } from "../words";
import { addNote, report } from "./notes";
import { applyFrame, fromSnapshot, type Session } from "./session-frames";

/** Only the newest messages are read and drawn, so a long session costs what a short one does. */
const PAGE = 50;
const LARGEST_PAGE = 1000;
const MOST_KEPT = 4 * PAGE;

export class LiveSession {
  private readonly mirror: Mirror<Session>;
  /** Sent as steers, and not yet heard of. */
  private readonly steering = new Set<string>();
  private earlier: Promise<void> | undefined;

  constructor(readonly id: string) {
    const params = { path: { id }, query: { limit: PAGE, images: "link" } } as const;
    const read = () => body(api.GET("/api/sessions/{id}", { params })).then(fromSnapshot);
    this.mirror = new Mirror(read, applyFrame);
  }

  // A signal for each field, so that a chunk redraws only what streams.
  private field<Key extends keyof Session>(key: Key) {
    return computed(() => this.mirror.state.value?.[key]);
  }
  private readonly allMessages = this.field("messages");
  private readonly moreInLog = this.field("has_more");
  readonly owner = this.field("owner");
  private readonly closed = this.field("isClosed");
  readonly title = this.field("title");
  readonly workspace = this.field("workspace");
  readonly model = this.field("model");
  readonly effort = this.field("effort");
  readonly posture = this.field("posture");
  readonly running = this.field("running");
  readonly partial = this.field("partial");
  readonly queue = this.field("queue");
  readonly steers = this.field("steers");
  readonly approvals = this.field("approvals");
  private readonly lastTurn = this.field("last_turn");
  readonly retry = this.field("retry");
  /** The last turn, unless another runs. */
  readonly endedTurn = computed(() => (this.running.value ? null : this.lastTurn.value));
  /** A queued message whose turn fails at once returns to the queue, where a retry needs it. */
  readonly canRetry = computed(() => {
    const turn = this.endedTurn.value;
    if (turn?.outcome !== "failed") return false;
    const hasMessage = this.allMessages.value?.some((message) => message.turn?.run === turn.run);
    return hasMessage || Boolean(this.queue.value?.length);
  });
  readonly runningCalls = computed(() => this.partial.value?.running);
  readonly outputs = this.field("outputs");
  readonly isLoaded = computed(() => this.mirror.state.value !== null);
  readonly error = computed(() => this.mirror.error.value);
  readonly isGone = computed(() => this.closed.value || isNotFound(this.error.value));

  /** A plugin's fork shows neither what it inherits nor the notices that frame it. */
  readonly messages = computed(() => {
    const all = this.allMessages.value ?? [];
    if (!this.owner.value) return all;
    const own = all.filter((message) => !message.inherited);
    const first = own.findIndex((message) => message.role !== "notice");
    return this.hasMore.value ? own : own.slice(first < 0 ? own.length : first);
  });
  readonly hasMore = computed(
    () => this.moreInLog.value && !(this.owner.value && this.allMessages.value?.[0]?.inherited),
  );

  follow() {
    const stops = [this.mirror.follow(), onFrame((frame) => this.noteDemotion(frame))];
    return () => {
      for (const stop of stops) stop();
    };
  }

  loadEarlier(limit = PAGE) {
    this.earlier ??= this.readEarlier(limit).finally(() => {
      this.earlier = undefined;
    });
    return this.earlier;
  }

  async loadBackTo(message: string) {
    const gap = () => Number(this.allMessages.peek()?.[0]?.id) - Number(message);
    while (this.hasMore.peek() && gap() > 0) {
      // Ids count all entries, so this many messages reach it. The extra ones hold a result's call.
      await this.loadEarlier(Math.min(gap() + PAGE, LARGEST_PAGE));
    }
  }

  /** For a reader at the end, who does not miss what is far above. */
  dropEarlier() {
    this.mirror.change((session) =>
      session.messages.length > MOST_KEPT
        ? { ...session, messages: session.messages.slice(-2 * PAGE), has_more: true }
        : session,
    );
  }

  /** Called on sending, so that a steer which comes back queued can be explained. */
  rememberSteer(text: string, mode: WhenBusy) {
    if (mode === "steer" && this.running.peek()) this.steering.add(text);
    else this.steering.delete(text);
  }

  stop() {
    api.POST("/api/sessions/{id}/stop", byId(this.id)).catch(report);
  }

  retryTurn() {
    return api.POST("/api/sessions/{id}/retry", byId(this.id));
  }

  async configure(change: Schemas["SettingsChange"]) {
    const summary = await body(api.PATCH("/api/sessions/{id}", { ...byId(this.id), body: change }));
    // No frame announces the settings of an ephemeral session.
    const { model, effort, posture } = summary;
    this.mirror.change((session) => ({ ...session, model, effort, posture }));
  }

  private async readEarlier(limit: number) {
    const before = this.allMessages.peek()?.[0]?.id;
    const params = { path: { id: this.id }, query: { before, limit, images: "link" } } as const;
    const { messages, has_more } = await body(api.GET("/api/sessions/{id}/messages", { params }));
    this.mirror.change((session) =>
      session.messages[0]?.id === before
        ? { ...session, messages: [...messages, ...session.messages], has_more }
        : session,
    );
  }

  private noteDemotion({ type, data }: Frame) {
    if (type !== "session.inbox" || data.session !== this.id) return;
    const wasSteer = this.steering.delete(data.message.text);
    if (data.action === "demoted" || (wasSteer && data.action === "queued")) {
      addNote(this.id, { level: "info", text: t().demoted });
    }
  }
}

export function useLiveSession(id: string): LiveSession;
export function useLiveSession(id?: string | null): LiveSession | undefined;
export function useLiveSession(id?: string | null) {
  const session = useMemo(() => (id ? new LiveSession(id) : undefined), [id]);
  useEffect(() => session?.follow(), [session]);
  return session;
}
