import { CircleAlert, CircleStop, Scissors, Unplug } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { TurnSummary } from "../api/types";
import { withoutEscapes } from "../ui/printable";
import { t } from "../words";

/** What to say of a turn that did not end whole. Nothing for one that did. */
export function markOf(turn?: TurnSummary | null) {
  if (!turn) return null;
  if (turn.interrupted) return { level: "warning", Icon: Unplug, text: t().interrupted };
  if (turn.outcome === "failed") {
    return { level: "error", Icon: CircleAlert, text: t().failed(withoutEscapes(turn.error)) };
  }
  if (turn.outcome === "stopped") return { level: "quiet", Icon: CircleStop, text: t().stopped };
  if (!turn.cut_short) return null;
  return { level: "warning", Icon: Scissors, text: t().cutShort[turn.cut_short] };
}

interface Props {
  turn?: TurnSummary | null;
  /** Only the latest failure alerts a screen reader. */
  isLatest?: boolean;
  children?: ComponentChildren;
}

export function TurnMark({ turn, isLatest, children }: Props) {
  const mark = markOf(turn);
  if (!mark) return null;
  const isAlert = isLatest && turn?.outcome === "failed";
  return (
    <div class={`note turn-mark ${mark.level}`}>
      <mark.Icon />
      <div class="plain" role={isAlert ? "alert" : undefined}>
        {mark.text}
      </div>
      {children}
    </div>
  );
}
