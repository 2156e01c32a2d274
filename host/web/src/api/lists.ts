import type { Tagged } from "./types";

export function ofType<Item extends { type: string }, Type extends Item["type"]>(
  items: Item[],
  type: Type,
) {
  return items.filter((item): item is Tagged<Item, Type> => item.type === type);
}

export const without = <Item extends { id: string }>(items: Item[], id: string) =>
  items.filter((item) => item.id !== id);
