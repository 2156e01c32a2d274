import { computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Anchor, Message } from "../api/types";
import { renderedText } from "../markdown/Markdown";
import type { LiveSession } from "../state/live-session";
import { toast } from "../state/notes";
import { t } from "../words";
import { holderOf } from "./anchors";
import type { Owned, Screen } from "./screen";

const NO_MARKS: Owned<"text-mark">[] = [];

const isPassage = ({ role, text }: Message) => role !== "notice" && text.trim() !== "";

const texts = new WeakMap<Message, string>();

function textOf(message: Message) {
  const { role, text } = message;
  const shown = texts.get(message) ?? (role === "assistant" ? renderedText(text) : text);
  texts.set(message, shown);
  return shown;
}

const messageOf = (anchor: Anchor, messages: Message[]) =>
  anchor.messageId || holderOf(anchor, messages.filter(isPassage), textOf)?.id;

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

/** Given only in the main conversation. */
export const PassageContext = createContext<Passages | null>(null);

export function usePassage(message?: string) {
  const passages = useContext(PassageContext);
  const marks = (message && passages?.marksByMessage.value.get(message)) || NO_MARKS;
  const isSought = message !== undefined && passages?.sought.value?.messageId === message;
  return { passages, marks, isMarked: marks.length > 0, isSought };
}
