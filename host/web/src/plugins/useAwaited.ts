import { useEffect, useRef } from "preact/hooks";
import { awaitedCard } from "../state/plugins";

/** A ref for a card, which is scrolled into view once `awaitedCard` names it. */
export function useAwaited<Card extends HTMLElement>(key: string) {
  const card = useRef<Card>(null);
  const isAwaited = awaitedCard.value === key;
  useEffect(() => {
    if (!isAwaited) return;
    card.current?.scrollIntoView({ block: "nearest" });
    awaitedCard.value = null;
  }, [isAwaited]);
  return card;
}
