import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Summary } from "../api/types";
import { awaitsUser } from "../state/host";
import { isOpen, links } from "../state/route";
import { folderName } from "../ui/FolderDialog";
import { t, when } from "../words";
import { SessionButtons } from "./SessionButtons";

const SHOWN_AT_FIRST = 12;
const SHOWN_MORE = 50;

export function WorkspaceSessions({ path, sessions }: { path: string; sessions: Summary[] }) {
  const [count, setCount] = useState(SHOWN_AT_FIRST);
  const shown = sessions.filter((session, index) => index < count || isOpen(session.id));
  const more = Math.min(sessions.length - shown.length, SHOWN_MORE);
  const label = t().newSessionIn(folderName(path));
  return (
    <div>
      <div class="workspace-head">
        <h2 title={path}>{folderName(path)}</h2>
        <a class="icon-button" href={links.new(path)} aria-label={label} title={label}>
          <Plus />
        </a>
      </div>
      <ul>
        {shown.map((session) => (
          <SessionLink key={session.id} session={session} />
        ))}
      </ul>
      {more > 0 && (
        <button type="button" class="button quiet" onClick={() => setCount(count + more)}>
          {t().showMore(more)}
        </button>
      )}
    </div>
  );
}

function SessionLink({ session }: { session: Summary }) {
  const { id, title, running, updated_at } = session;
  const asks = awaitsUser(id);
  return (
    <li class="session-link">
      <a href={links.session(id)} title={title} aria-current={isOpen(id) && "page"}>
        <span class="grow">{title || t().untitled}</span>
        {asks || running ? (
          <span
            class={`dot ${asks ? "asking" : "running"}`}
            role="img"
            aria-label={asks ? t().waitsForYou : t().running}
          />
        ) : (
          <time>{when(updated_at)}</time>
        )}
      </a>
      <div class="session-buttons">
        <SessionButtons session={session} />
      </div>
    </li>
  );
}
