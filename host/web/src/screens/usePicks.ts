import { useLayoutEffect, useMemo } from "preact/hooks";
import { info } from "../api/events";
import type { Schemas } from "../api/types";
import type { Draft } from "../state/drafts";
import { stored } from "../state/stored";

export type Picks = ReturnType<typeof usePicks>;

/** What is picked on the new-session page. It is stored beside the draft until a session starts. */
export function usePicks(draft: Draft, linkedWorkspace: string | null) {
  const picked = stored<Omit<Schemas["NewSession"], "workspace">>("new:settings", {});
  const typedIn = stored<string | null>("new:workspace", null);
  const hasText = draft.text !== "";
  // An address that names no workspace leads to that of a waiting draft. This is settled on
  // arrival, so that typing never changes the workspace.
  // biome-ignore lint/correctness/useExhaustiveDependencies: as said above
  const known = useMemo(
    () => linkedWorkspace ?? (hasText ? typedIn.peek() : null),
    [linkedWorkspace],
  );
  const workspace = known ?? info.value?.workspace ?? "~";
  useLayoutEffect(() => {
    // A tab in the background gets the draft too, but it was not typed there.
    if (hasText && document.hasFocus()) typedIn.value = workspace;
  }, [hasText, workspace, typedIn]);
  return {
    settings: { ...picked.value, workspace },
    change(change: Schemas["SettingsChange"]) {
      picked.value = { ...picked.peek(), ...change };
    },
    clear() {
      picked.value = {};
      typedIn.value = null;
    },
  };
}
