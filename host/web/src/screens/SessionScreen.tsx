import { ShieldCheck } from "lucide-preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { Conversation } from "../conversation/Conversation";
import { focusMainComposer } from "../conversation/focus";
import { SessionSettings } from "../conversation/Settings";
import { draftAt } from "../state/drafts";
import { useLiveSession } from "../state/live-session";
import { showPermissions } from "../state/permissions";
import { links } from "../state/route";
import { send } from "../state/sending";
import { IconButton } from "../ui/buttons";
import { folderName } from "../ui/FolderDialog";
import { CardContext, useCards } from "../views/cards";
import { HeaderActions } from "../views/HeaderActions";
import { Panels } from "../views/Panels";
import { PassageContext, Passages } from "../views/passages";
import { SelectionMenu } from "../views/SelectionActions";
import { useScreen } from "../views/screen";
import { t } from "../words";
import { Strip } from "./Strip";
import { TopBar } from "./TopBar";

export function SessionScreen({ id }: { id: string }) {
  const session = useLiveSession(id);
  const screen = useScreen({ session: id });
  const passages = useMemo(() => new Passages(screen, session), [screen, session]);
  const cards = useCards(session, passages);
  const title = session.title.value || t().untitled;
  const workspace = session.workspace.value ?? "";
  useLayoutEffect(focusMainComposer, []);
  // The browser's Back button works even behind a dialog.
  useLayoutEffect(() => () => showPermissions(null), []);

  if (session.isGone.value) {
    return (
      <main>
        <TopBar tabTitle={t().sessionGone} />
        <div class="centered">
          <h1>{t().sessionGone}</h1>
          <a class="button" href={links.new()}>
            {t().newSession}
          </a>
        </div>
      </main>
    );
  }
  return (
    <>
      <main>
        <TopBar tabTitle={title}>
          <div class="heading">
            <h1 title={title}>{session.isLoaded.value ? title : "…"}</h1>
            <span class="muted" title={workspace}>
              {folderName(workspace)}
            </span>
          </div>
          <div class="header-actions">
            <HeaderActions screen={screen} />
          </div>
        </TopBar>
        <Strip screen={screen} />
        <PassageContext.Provider value={passages}>
          <CardContext.Provider value={cards}>
            <Conversation
              screen={screen}
              session={session}
              draft={draftAt(id)}
              scope={id}
              placeholder={t().placeholder}
              workspace={workspace}
              send={(outgoing) => send(id, outgoing)}
            >
              <SessionSettings session={session} />
              <IconButton
                icon={ShieldCheck}
                label={t().permissions}
                onClick={() => showPermissions(id)}
              />
            </Conversation>
          </CardContext.Provider>
        </PassageContext.Provider>
        <SelectionMenu screen={screen} />
      </main>
      <Panels screen={screen} passages={passages} />
    </>
  );
}
