import type { Schemas } from "../api/types";
import { compact, t } from "../words";

/** What a turn took. What the host does not know is left out. */
export function Spending({ spending }: { spending?: Schemas["Spending"] | null }) {
  if (!spending) return null;
  const { usage, cost, context_tokens: used, context_window: size } = spending;
  const percent = (part: number, whole: number) => Math.max(0, Math.floor((100 * part) / whole));
  const facts = [
    t().tokens(compact(usage.input), compact(usage.output)),
    usage.cached_input > 0 && t().cached(percent(usage.cached_input, usage.input)),
    size && t().contextLeft(percent(size - used, size)),
    typeof cost === "number" && `$${cost.toFixed(cost < 0.1 ? 4 : 2)}`,
  ];
  return <p class="usage">{facts.filter(Boolean).join(" · ")}</p>;
}
