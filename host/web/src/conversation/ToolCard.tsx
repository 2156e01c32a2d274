import { Check, CircleDashed, LoaderCircle, ShieldQuestionMark, X } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { ofType } from "../api/lists";
import type { Message, ToolCall } from "../api/types";
import type { LiveSession } from "../state/live-session";
import { Diff, linesBetween } from "../ui/Diff";
import { Fold } from "../ui/Fold";
import { unmasked, withoutEscapes } from "../ui/printable";
import { MarkButtons, Passage } from "../views/Passage";
import { usePassage } from "../views/passages";
import { t } from "../words";

const ICONS = {
  waiting: CircleDashed,
  asking: ShieldQuestionMark,
  running: LoaderCircle,
  done: Check,
  failed: X,
};
/** A command that fits the card's head is not shown again beneath it. */
const FITS_HEAD = /^.{0,40}$/;

interface Props {
  session: LiveSession;
  /** None if it lies on an earlier page. */
  call?: ToolCall;
  result?: Message;
}

export function ToolCard({ session, call, result }: Props) {
  const { subject, diff, input } = useMemo(() => describe(call), [call]);
  const passage = usePassage(result?.id);
  const state = stateOf({ session, call, result });
  const Icon = ICONS[state];
  const isCommand = call?.name === "bash";
  const isWorthSeeing = diff !== undefined || isCommand || state === "failed";
  const count = (sign: string) => diff?.filter((line) => line.startsWith(sign)).length;
  const summary = (
    <>
      <strong>{call?.name ?? t().toolResult}</strong>
      <code class="tool-subject">{subject}</code>
      {diff && (
        <span class="tool-counts">
          <ins>+{count("+")}</ins> <del>−{count("-")}</del>
        </span>
      )}
      <Icon class="tool-state" role="img" aria-label={t().toolStates[state]} />
    </>
  );
  return (
    <Fold
      class={`tool ${state}`}
      summary={summary}
      isOpen={(isWorthSeeing && state !== "asking" && state !== "waiting") || passage.isMarked}
      isHeldOpen={passage.isSought}
    >
      {diff && <Diff lines={diff} />}
      {input && (
        <pre class="tool-input" tabIndex={0}>
          {input}
        </pre>
      )}
      {state === "running" && <LiveOutput session={session} />}
      {result && (
        <Passage message={result.id}>
          <pre class={`tool-output ${isCommand ? "tail" : ""}`} tabIndex={0}>
            {withoutEscapes(result.text)}
          </pre>
        </Passage>
      )}
      {result && <MarkButtons message={result.id} />}
    </Fold>
  );
}

function stateOf({ session, call, result }: Props): keyof typeof ICONS {
  if (result) return ofType(result.parts, "tool-result")[0]?.is_error ? "failed" : "done";
  if (session.approvals.value?.some((it) => it.call_id === call?.id)) return "asking";
  return session.runningCall.value === call?.id ? "running" : "waiting";
}

function LiveOutput({ session }: { session: LiveSession }) {
  return (
    <pre class="tool-output tail" tabIndex={0}>
      {withoutEscapes(session.partial.value?.output ?? "")}
    </pre>
  );
}

function describe(call?: ToolCall): { subject?: string; diff?: string[]; input?: string } {
  if (!call) return {};
  const given = parseObject(call.arguments);
  if (!given) return { input: call.arguments };
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  const named = [given.command, given.pattern, given.path, ...Object.values(given)].map(text);
  const subject = unmasked(named.find(Boolean) ?? "");
  if (call.name === "edit" || call.name === "write") {
    const after = text(given.new_text ?? given.content) ?? "";
    return { subject, diff: linesBetween(text(given.old_text) ?? "", after) };
  }
  if (call.name === "bash") return { subject, input: FITS_HEAD.test(subject) ? "" : subject };
  const isAllShown = Object.keys(given).length <= 1 && subject && FITS_HEAD.test(subject);
  return { subject, input: isAllShown ? "" : JSON.stringify(given, null, 2) };
}

/** A model's arguments need not be JSON. */
function parseObject(json: string): Record<string, unknown> | null {
  try {
    const value = JSON.parse(json);
    return typeof value === "object" ? value : null;
  } catch {
    return null;
  }
}
