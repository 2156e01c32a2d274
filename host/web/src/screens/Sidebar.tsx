import { useSignal } from "@preact/signals";
import { Blocks, PanelLeftClose, Plus, Search, SquarePen } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, body } from "../api/client";
import type { Summary } from "../api/types";
import { awaitsApproval, sessionList } from "../state/host";
import { report } from "../state/notes";
import { theme } from "../state/preferences";
import { isOpen, links, route } from "../state/route";
import { IconButton } from "../ui/buttons";
import { folderName } from "../ui/FolderDialog";
import logo from "../ui/logo.svg";
import { Picker } from "../ui/Picker";

import { LANGUAGES, language, t, when } from "../words";
import { isSidebarOver, showSidebar } from "./layout";
import { SessionButtons } from "./SessionButtons";

const SEARCH_DELAY_MS = 150;
const SHOWN_AT_FIRST = 12;
const SHOWN_MORE = 50;

export function Sidebar() {
  const [search, setSearch] = useState("");
  const sessions = useSearch(search.trim());
  const nav = useRef<HTMLElement>(null);
  const isOver = isSidebarOver.value;
  useLayoutEffect(() => {
    if (isSidebarOver.peek()) nav.current?.focus();
  }, []);
  const closeIfOver = () => isOver && showSidebar(false);
  const here = sessionList.state.value?.sessions.find((session) => isOpen(session.id))?.workspace;
  return (
    <nav
      ref={nav}
      class="sidebar"
      aria-label={t().sessions}
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && closeIfOver()}
      onClick={({ target }) => (target as Element).closest("a") && closeIfOver()}
    >
      <div class="bar">
        <img src={logo} alt="" width={22} height={22} />
        <strong class="grow">Sideroom</strong>
        <IconButton
          icon={PanelLeftClose}
          label={t().hideSessions}
          onClick={() => showSidebar(false)}
        />
      </div>
      <a class="button" href={links.new(here)}>
        <SquarePen /> {t().newSession}
      </a>
      <label class="search">
        <Search />
        <input
          type="search"
          aria-label={t().search}
          placeholder={t().search}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </label>
      <div class="workspaces">
        {[...Map.groupBy(sessions ?? [], (it) => it.workspace)].map(([workspace, sessions]) => (
          <Workspace key={workspace} path={workspace} sessions={sessions} />
        ))}
        {sessions?.length === 0 && <p class="muted">{search ? t().noMatches : t().noSessions}</p>}
      </div>
      <div class="sidebar-foot">
        <a
          class="button quiet"
          href={links.plugins}
          aria-current={route.value.screen === "plugins" && "page"}
        >
          <Blocks /> {t().plugins}
        </a>
        <Picker
          label={t().theme}
          value={theme.value}
          options={t().themes}
          onPick={(picked) => {
            theme.value = picked;
          }}
        />
        <Picker
          label={t().language}
          value={language.value}
          options={LANGUAGES}
          onPick={(picked) => {
            language.value = picked;
          }}
        />
      </div>
    </nav>
  );
}

/** The server says which sessions match. The live list says how they are now. */
function useSearch(search: string) {
  const found = useSignal<Set<string> | null>(null);
  useEffect(() => {
    if (!search) {
      found.value = null;
      return;
    }
    let isCurrent = true;
    const ask = async () => {
      const { sessions } = await body(api.GET("/api/sessions", { params: { query: { search } } }));
      if (isCurrent) found.value = new Set(sessions.map((session) => session.id));
    };
    const timer = setTimeout(() => ask().catch(report), SEARCH_DELAY_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [search, found]);
  return sessionList.state.value?.sessions.filter(({ id }) => found.value?.has(id) ?? true);
}

function Workspace({ path, sessions }: { path: string; sessions: Summary[] }) {
  const [count, setCount] = useState(SHOWN_AT_FIRST);
  const shown = sessions.filter((session, index) => index < count || isOpen(session.id));
  const more = Math.min(sessions.length - shown.length, SHOWN_MORE);
  const label = t().newSessionIn(folderName(path));
  return (
    <div class="workspace">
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
  const asks = awaitsApproval(id);
  return (
    <li class="session-link">
      <a href={links.session(id)} title={title} aria-current={isOpen(id) && "page"}>
        <span class="grow">{title || t().untitled}</span>
        {asks || running ? (
          <span
            class={`dot ${asks ? "asking" : "running"}`}
            role="img"
            aria-label={asks ? t().needsApproval : t().running}
          />
        ) : (
          <time>{when(updated_at)}</time>
        )}
      </a>
      <div class="session-buttons">
        <SessionButtons id={id} title={title} />
      </div>
    </li>
  );
}
