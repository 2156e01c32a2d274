import { computed, signal } from "@preact/signals";
import type { Anchor } from "../api/types";
import type { LiveSession } from "../state/live-session";
import { toast } from "../state/notes";
import { t } from "../words";
import { isPassage, messageOf } from "./anchors";
import type { Screen } from "./screen";

/** Joins the plugins' anchors to the messages of the main conversation. */
export class Passages {
  /** The passage to scroll to. Its message clears this once it has. */
  readonly sought = signal<Anchor | null>(null);
  readonly marksByMessage = computed(() =>
    Map.groupBy(
      this.screen.marks.value,
      ({ anchor }) => anchor.messageId ?? messageOf(anchor, this.session.messages.value),
    ),
  );

  constructor(
    readonly screen: Screen,
    private readonly session: LiveSession,
  ) {}

  async seek(anchor: Anchor) {
    const { session, screen } = this;
    const messageId = messageOf(anchor, session.messages.peek());
    if (messageId) await session.loadBackTo(messageId);
    if (!session.messages.peek().some((it) => it.id === messageId && isPassage(it))) {
      return toast({ level: "info", text: t().passageGone });
    }
    const isCovered = !document.querySelector("main")?.checkVisibility();
    if (isCovered) screen.hide();
    this.sought.value = { ...anchor, messageId };
  }
}
