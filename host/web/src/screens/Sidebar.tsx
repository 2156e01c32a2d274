import { Blocks, PanelLeftClose, Search, SquarePen } from "lucide-preact";
import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, body } from "../api/client";
import { newSessionLink, sessionList } from "../state/host";
import { report } from "../state/notes";
import { theme } from "../state/preferences";
import { links, route } from "../state/route";
import { isSidebarOver, showSidebar } from "../state/sidebar";
import { IconButton } from "../ui/buttons";
import logo from "../ui/logo.svg";
import { Picker } from "../ui/Picker";
import { useLookup } from "../ui/useLookup";
import { LANGUAGES, language, t } from "../words";
import { WorkspaceSessions } from "./WorkspaceSessions";

const SEARCH_DELAY_MS = 150;

export function Sidebar() {
  const [search, setSearch] = useState("");
  const { sessions, hits } = useSearch(search.trim());
  const nav = useRef<HTMLElement>(null);
  const isOver = isSidebarOver.value;
  useLayoutEffect(() => {
    if (isSidebarOver.peek()) nav.current?.focus();
  }, []);
  const closeIfOver = () => isOver && showSidebar(false);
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
      <a class="button" href={newSessionLink.value}>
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
          <WorkspaceSessions key={workspace} path={workspace} sessions={sessions} hits={hits} />
        ))}
        {sessions?.length === 0 && <p class="muted">{search ? t().noMatches : t().noSessions}</p>}
      </div>
      <Foot />
    </nav>
  );
}

function Foot() {
  return (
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
  );
}

/** The server says which sessions match. The live list says how they are now. */
function useSearch(search: string) {
  const ask = useCallback(async () => {
    if (!search) return;
    return body(api.GET("/api/sessions", { params: { query: { search } } })).catch(report);
  }, [search]);
  const found = useLookup(ask, SEARCH_DELAY_MS);
  const all = sessionList.state.value?.sessions;
  if (!search || !found) return { sessions: all, hits: [] };
  const ids = new Set(found.sessions.map(({ id }) => id));
  return { sessions: all?.filter(({ id }) => ids.has(id)), hits: found.hits };
}
