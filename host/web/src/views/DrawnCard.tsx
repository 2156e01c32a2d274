import { useContext, useMemo } from "preact/hooks";
import type { Card } from "../api/types";
import { CardContext } from "./cards";
import { Nodes } from "./Nodes";

/** A plugin's entry, under that plugin's name so that it cannot pass for a message. */
export function EntryCard({ card }: { card: Card }) {
  return (
    <article class="entry-card" aria-label={card.plugin}>
      <span class="drawn-by">{card.plugin}</span>
      <CardNodes card={card} />
    </article>
  );
}

/** The same element is returned for the same card, so that a new message draws no card again. */
export function CardNodes({ card: { plugin, children } }: { card: Card }) {
  const passages = useContext(CardContext)?.passages;
  return useMemo(() => {
    if (!passages || children.length === 0) return null;
    return (
      <div class="view-stack">
        <Nodes nodes={children} owner={{ screen: passages.screen, plugin, passages }} />
      </div>
    );
  }, [passages, plugin, children]);
}
