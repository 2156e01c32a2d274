import { FileText } from "lucide-preact";
import { ofType } from "../api/lists";
import type { Message, TurnSummary } from "../api/types";
import { Markdown } from "../markdown/Markdown";
import type { LiveSession } from "../state/live-session";
import { CopyButton } from "../ui/buttons";
import { Fold } from "../ui/Fold";
import { MarkButtons, Passage } from "../views/Passage";
import { MessageActions } from "../views/SelectionActions";
import { t, when } from "../words";
import { Picture } from "./Picture";
import { Spending } from "./Spending";
import { ToolCard } from "./ToolCard";
import { markOf, TurnMark } from "./TurnMark";

/** Past either, what the user has pasted scrolls within its bubble. */
const LONG = { characters: 2000, lines: 20 };

interface Props {
  session: LiveSession;
  message: Message;
  /** Of the calls in it. */
  results?: Message[];
}

export function MessageRow({ session, message, results = [] }: Props) {
  const { spending, turn } = results.at(-1) ?? message;
  return (
    <>
      <Content session={session} message={message} results={results} />
      {!isFinalAnswer(message) && <Spending spending={spending} />}
      {turn && markOf(turn) && <EarlierMark session={session} turn={turn} />}
    </>
  );
}

/** The latest turn's mark is at the transcript's end instead, where it is announced. */
function EarlierMark({ session, turn }: { session: LiveSession; turn: TurnSummary }) {
  return session.endedTurn.value?.run === turn.run ? null : <TurnMark turn={turn} />;
}

/** Its footer has room for what the turn took. */
const isFinalAnswer = ({ role, text, parts }: Message) =>
  role === "assistant" && text.trim() !== "" && ofType(parts, "tool-call").length === 0;

function Content({ session, message, results }: Required<Props>) {
  switch (message.role) {
    case "user":
      return <UserMessage session={session} message={message} />;
    case "assistant":
      return <Answer session={session} message={message} results={results} />;
    case "tool":
      return <ToolCard session={session} result={message} />;
    default:
      return <Notice session={session} message={message} />;
  }
}

function Pictures({ session, message }: Props) {
  return (
    <>
      {ofType(message.parts, "image").map((image) => (
        <Picture key={image} image={image} session={session.id} />
      ))}
    </>
  );
}

function Notice({ session, message }: Props) {
  if (message.summary) {
    return (
      <Fold class="folded-text divider" summary={t().compacted}>
        <Markdown text={message.text} />
      </Fold>
    );
  }
  return (
    <Fold
      class="folded-text"
      summary={[t().notice, message.plugin].filter(Boolean).join(" · ")}
      isOpen={message.parts.some((part) => part.type === "image")}
    >
      <div class="plain">{message.text}</div>
      <Pictures session={session} message={message} />
    </Fold>
  );
}

function UserMessage({ session, message }: Props) {
  const isLong =
    message.text.length > LONG.characters || message.text.split("\n").length > LONG.lines;
  return (
    <article class="message user" aria-label={t().you}>
      <div class="bubble">
        <Pictures session={session} message={message} />
        <Passage message={message.id}>
          <div class={`plain ${isLong ? "long" : ""}`} tabIndex={isLong ? 0 : undefined}>
            {message.text}
          </div>
        </Passage>
        {ofType(message.parts, "file").map(({ path, text }) => (
          <Fold
            key={path}
            class="folded-text"
            summary={
              <>
                <FileText />
                <code>{path}</code>
              </>
            }
          >
            <pre class="tool-output" tabIndex={0}>
              {text}
            </pre>
          </Fold>
        ))}
      </div>
      <Footer message={message} label={message.steer ? t().steered : undefined} />
    </article>
  );
}

function Answer({ session, message, results }: Required<Props>) {
  const thinking = ofType(message.parts, "thinking").map((part) => part.text);
  const calls = ofType(message.parts, "tool-call");
  const hasText = message.text.trim() !== "";
  const isUnexplainedBlank = !hasText && calls.length === 0 && !markOf(message.turn);
  const resultOf = (call: string) =>
    results.find((result) => ofType(result.parts, "tool-result")[0]?.call_id === call);
  return (
    <article class="message assistant" aria-label={t().assistant}>
      <Thinking text={thinking.join("\n\n")} />
      {hasText && (
        <Passage message={message.id}>
          <Markdown text={message.text} />
        </Passage>
      )}
      {hasText && <Footer message={message} isFloating={calls.length > 0} />}
      {isUnexplainedBlank && <p class="muted">{t().emptyAnswer}</p>}
      {calls.map((call) => (
        <ToolCard key={call.id} session={session} call={call} result={resultOf(call.id)} />
      ))}
    </article>
  );
}

export function Thinking({ text }: { text: string }) {
  if (!text.trim()) return null;
  return (
    <Fold class="folded-text" summary={t().thinking}>
      <Markdown text={text} />
    </Fold>
  );
}

interface FooterProps {
  message: Message;
  label?: string;
  /** Between a step's words and its calls, the buttons take no line of their own. */
  isFloating?: boolean;
}

function Footer({ message, label, isFloating }: FooterProps) {
  return (
    <div class={`message-foot ${isFloating ? "floating" : ""}`}>
      {label && <span class="muted">{label}</span>}
      {isFinalAnswer(message) && <Spending spending={message.spending} />}
      <MarkButtons message={message.id} />
      <div class="message-actions">
        <CopyButton text={message.text} />
        <MessageActions message={message.id} />
        {!isFloating && (
          <span class="muted">{[when(message.at), message.model].filter(Boolean).join(" · ")}</span>
        )}
      </div>
    </div>
  );
}
