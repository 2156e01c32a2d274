import { Check, CircleDashed, LoaderCircle, ShieldQuestionMark, X } from "lucide-preact";
import { useContext, useMemo } from "preact/hooks";
import { ofType } from "../api/lists";
import type { Message, ToolCall } from "../api/types";
import type { LiveSession } from "../state/live-session";
import { Fold } from "../ui/Fold";
import { spelledOut, withoutEscapes } from "../ui/printable";
import { CardContext } from "../views/cards";
import { CardNodes } from "../views/DrawnCard";
import { MarkButtons, Passage } from "../views/Passage";
import { usePassage } from "../views/passages";
import { t } from "../words";
import { FileDiffs, Hunks, LineCounts } from "./FileDiffs";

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
  const { subject, input } = useMemo(() => describe(call), [call]);
  const passage = usePassage(result?.id);
  // A plugin draws only a finished call, and never its head or what unfolding it shows.
  const drawn = useContext(CardContext)?.byId.value.get(Number(result?.id));
  const state = stateOf({ session, call, result });
  const Icon = ICONS[state];
  const isCommand = call?.name === "bash";
  const diffs = result?.diffs ?? [];
  // The head names the one file of such a call, and its diff says all that the arguments do.
  const ownDiff = isFileChange(call) && diffs.length === 1 ? diffs[0] : undefined;
  const isWorthSeeing = diffs.length > 0 || isFileChange(call) || isCommand || state === "failed";
  // A command can ask after it has started, and what it has printed helps to answer.
  const isLive =
    state === "running" || (state === "asking" && session.outputs.value?.has(call?.id ?? ""));
  const summary = (
    <>
      <strong>{call?.name ?? t().toolResult}</strong>
      <code class="tool-subject">{subject}</code>
      {diffs.length > 1 && <span class="tool-files">{t().files(diffs.length)}</span>}
      <LineCounts diffs={diffs} />
      {drawn && <span class="drawn-by">{drawn.plugin}</span>}
      <Icon class="tool-state" role="img" aria-label={t().toolStates[state]} />
    </>
  );
  return (
    <Fold
      class={`tool ${state}`}
      summary={summary}
      preview={drawn && <CardNodes card={drawn} />}
      isOpen={(isWorthSeeing && !drawn && (isLive || result !== undefined)) || passage.isMarked}
      isHeldOpen={passage.isSought}
    >
      {ownDiff ? <Hunks diff={ownDiff} /> : <Input input={input} />}
      {isLive && call && <LiveOutput session={session} call={call.id} />}
      {result && (
        <Passage message={result.id}>
          <pre class={`tool-output ${isCommand ? "tail" : ""}`} tabIndex={0}>
            {withoutEscapes(result.text)}
          </pre>
        </Passage>
      )}
      {result && <MarkButtons message={result.id} />}
      {!ownDiff && <FileDiffs diffs={diffs} workspace={session.workspace.value} />}
    </Fold>
  );
}

const isFileChange = (call?: ToolCall) => call?.name === "edit" || call?.name === "write";

function stateOf({ session, call, result }: Props): keyof typeof ICONS {
  if (result) return ofType(result.parts, "tool-result")[0]?.is_error ? "failed" : "done";
  if (session.approvals.value?.some((it) => it.call_id === call?.id)) return "asking";
  return call && session.runningCalls.value?.includes(call.id) ? "running" : "waiting";
}

function LiveOutput({ session, call }: { session: LiveSession; call: string }) {
  return (
    <pre class="tool-output tail" tabIndex={0}>
      {withoutEscapes(session.outputs.value?.get(call) ?? "")}
    </pre>
  );
}

/** A call's arguments by name, or as one text. */
type Arguments = Record<string, unknown> | string;

function Input({ input }: { input?: Arguments }) {
  if (!input) return null;
  if (typeof input === "string") {
    return (
      <pre class="tool-input" tabIndex={0}>
        {input}
      </pre>
    );
  }
  return (
    <dl class="tool-input" tabIndex={0}>
      {Object.entries(input).map(([name, value]) => (
        <div key={name}>
          <dt>{spelledOut(name)}</dt>
          <dd>{spelledOut(typeof value === "string" ? value : JSON.stringify(value, null, 2))}</dd>
        </div>
      ))}
    </dl>
  );
}

function describe(call?: ToolCall): { subject?: string; input?: Arguments } {
  if (!call) return {};
  const given = parseObject(call.arguments);
  if (!given) return { input: call.arguments };
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  const named = [given.command, given.pattern, given.path, ...Object.values(given)].map(text);
  const subject = spelledOut(named.find(Boolean) ?? "");
  if (call.name === "bash") return { subject, input: FITS_HEAD.test(subject) ? "" : subject };
  const count = Object.keys(given).length;
  const isAllShown = count === 0 || (count === 1 && subject && FITS_HEAD.test(subject));
  return { subject, input: isAllShown ? "" : given };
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
