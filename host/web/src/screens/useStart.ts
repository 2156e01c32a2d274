import { useRef } from "preact/hooks";
import { api, body, byId } from "../api/client";
import { onFrame } from "../api/events";
import { type Draft, draftAt } from "../state/drafts";
import { report } from "../state/notes";
import { go, links } from "../state/route";
import { giveBack, isCommand, type Outgoing, send } from "../state/sending";
import type { Screen } from "../views/screen";
import type { Picks } from "./usePicks";

/** How the new-session page sends: the first message makes a session, and the page goes there. */
export function useStart(picks: Picks, screen: Screen, draft: Draft) {
  const entered = useRef<string>(null);
  const create = async () => (await body(api.POST("/api/sessions", { body: picks.settings }))).id;
  const enter = (id: string) => {
    if (entered.current === id) return;
    entered.current = id;
    draftAt(id).restore(draft.take());
    picks.clear();
    screen.handOverTo(id);
    go(links.session(id));
  };

  return async (outgoing: Outgoing) => {
    const id = entered.current ?? (await create());
    // Only the session's screen shows a command at work, or a guard's question about a mentioned file.
    if (isCommand(outgoing.text)) enter(id);
    const stopWatching = onFrame(({ type, data }) => {
      if (type === "approval.requested" && data.root === id) enter(id);
    });
    try {
      // A message that may have arrived is tried again, or comes back, in that same session.
      await send(id, outgoing, { onLost: () => enter(id) }).finally(stopWatching);
      enter(id);
    } catch (refusal) {
      if (entered.current !== id) {
        // A refused first message leaves no empty session behind.
        await api.DELETE("/api/sessions/{id}", byId(id));
        throw refusal;
      }
      // This page is gone, and its composer with it.
      giveBack(draftAt(id), outgoing, refusal);
      report(refusal);
    }
  };
}
