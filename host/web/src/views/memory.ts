// What the browser keeps of a screen's views: the open panel, and each plugin's state.

import { stored } from "../state/stored";

interface Memory {
  panel: { plugin: string; id: string } | null;
  states: Record<string, string>;
}

/** Each tab has its own, since two may look at different panels. */
export const memoryOf = (scope: string) =>
  stored<Memory>(`${scope}:views`, { panel: null, states: {} }, { shared: false });

export function remember(
  scope: string,
  plugin: string,
  panel?: string | null,
  state?: string | null,
) {
  const memory = memoryOf(scope);
  const old = memory.peek();
  memory.value = {
    panel: panel ? { plugin, id: panel } : old.panel,
    states: typeof state === "string" ? { ...old.states, [plugin]: state } : old.states,
  };
}
