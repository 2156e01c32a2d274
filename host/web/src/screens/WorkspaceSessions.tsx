import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Hit, Summary } from "../api/types";
import { awaitsUser } from "../state/host";
import { isOpen, links } from "../state/route";
import { folderName } from "../ui/FolderDialog";
import { t, when } from "../words";
import { SessionButtons } from "./SessionButtons";

const SHOWN_AT_FIRST = 12;
const SHOWN_MORE = 50;
/** More than this before a found text could push it out of an excerpt's two lines. */
const LEAD_CHARACTERS = 20;

interface Props {
  path: string;
  sessions: Summary[];
  /** Where a search has found its text. */
  hits: Hit[];
}

export function WorkspaceSessions({ path, sessions, hits }: Props) {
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
          <SessionLink
            key={session.id}
            session={session}
            hit={hits.find((hit) => hit.session === session.id)}
          />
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

function SessionLink({ session, hit }: { session: Summary; hit?: Hit }) {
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
      {hit && <Excerpt hit={hit} />}
    </li>
  );
}

/** Shows the text that a search has found. The link above it serves the keyboard. */
function Excerpt({ hit: { session, plugin, before, found, after } }: { hit: Hit }) {
  const lead = [...before];
  return (
    <a class="excerpt" href={links.session(session)} tabIndex={-1}>
      {plugin && <strong>{t().foundIn(plugin)}</strong>}
      <span dir="auto">
        {lead.length > LEAD_CHARACTERS ? `…${lead.slice(-LEAD_CHARACTERS).join("")}` : before}
        <mark>{found}</mark>
        {after}
      </span>
    </a>
  );
}
