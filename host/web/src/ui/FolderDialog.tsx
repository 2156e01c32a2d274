import { CornerLeftUp, Folder } from "lucide-preact";
import { useCallback, useRef, useState } from "preact/hooks";
import { api, body } from "../api/client";
import type { Schemas } from "../api/types";
import { sessionList } from "../state/host";
import { t } from "../words";
import { Dialog } from "./dialogs";
import { useLookup } from "./useLookup";

const RECENT_SHOWN = 5;

export const folderName = (path: string) => path.split("/").findLast(Boolean) ?? path;

const list = (path: string) => body(api.GET("/api/folders", { params: { query: { path } } }));

/** What a path holds or, while its last name is half typed, the folders that complete it. */
async function suggest(path: string): Promise<Schemas["FolderList"]> {
  try {
    return await list(path);
  } catch {
    const cut = path.lastIndexOf("/") + 1;
    const around = await list(path.slice(0, cut));
    const start = path.slice(cut).toLowerCase();
    return {
      ...around,
      folders: around.folders.filter((it) => it.toLowerCase().startsWith(start)),
    };
  }
}

export function FolderDialog({ start, onPick }: { start: string; onPick: (path: string) => void }) {
  const [path, setPath] = useState(start);
  const input = useRef<HTMLInputElement>(null);
  const typed = path.trim();
  // A path that leads nowhere is reported when it is chosen.
  const ask = useCallback(() => suggest(typed).catch(() => null), [typed]);
  const { path: here = "", parent, folders = [] } = useLookup(ask, 0) ?? {};
  const enter = (folder: string) => {
    setPath(folder);
    input.current?.focus();
  };
  const recent = new Set(sessionList.state.value?.sessions.map((session) => session.workspace));
  return (
    <Dialog
      title={t().chooseFolder}
      submit={t().useFolder}
      onSubmit={async () => onPick((await list(typed)).path)}
    >
      <input
        ref={input}
        aria-label={t().path}
        spellcheck={false}
        value={path}
        onInput={(event) => enter(event.currentTarget.value)}
      />
      {recent.size > 0 && (
        <div class="buttons">
          <span class="muted">{t().recent}</span>
          {[...recent].slice(0, RECENT_SHOWN).map((it) => (
            <button key={it} type="button" class="chip" title={it} onClick={() => enter(it)}>
              {folderName(it)}
            </button>
          ))}
        </div>
      )}
      <div class="folder-list">
        {parent && (
          <button type="button" onClick={() => enter(parent)}>
            <CornerLeftUp /> {t().parentFolder}
          </button>
        )}
        {folders.map((name) => (
          <button key={name} type="button" onClick={() => enter(`${parent ? here : ""}/${name}`)}>
            <Folder /> {name}
          </button>
        ))}
        {folders.length === 0 && <p class="muted">{t().noFolders}</p>}
      </div>
    </Dialog>
  );
}
