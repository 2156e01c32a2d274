import { FolderOpen } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { info } from "../api/events";
import { Composer } from "../conversation/Composer";
import { focusMainComposer } from "../conversation/focus";
import { Settings } from "../conversation/Settings";
import { draftAt } from "../state/drafts";
import { models } from "../state/host";
import { go, links } from "../state/route";
import { showDialog } from "../ui/dialogs";
import { FolderDialog } from "../ui/FolderDialog";
import { AroundComposer } from "../views/AroundComposer";
import { HeaderActions } from "../views/HeaderActions";
import { Panels } from "../views/Panels";
import { useScreen } from "../views/screen";
import { t } from "../words";
import { ModelAdvice } from "./ModelAdvice";
import { Strip } from "./Strip";
import { TopBar } from "./TopBar";
import { usePicks } from "./usePicks";
import { useStart } from "./useStart";

export function NewSession({ chosen }: { chosen: string | null }) {
  const draft = draftAt("new");
  const picks = usePicks(draft, chosen);
  const { workspace, model, effort, mode } = picks.settings;
  const screen = useScreen({ workspace });
  const start = useStart(picks, screen, draft);
  useLayoutEffect(focusMainComposer, []);

  const browse = () =>
    showDialog(<FolderDialog start={workspace} onPick={(path) => go(links.new(path))} />);

  return (
    <>
      <main>
        <TopBar tabTitle={t().newSession} />
        <Strip screen={screen} />
        <div class="page new-session">
          <h1>{t().welcome}</h1>
          <div class="buttons">
            <button type="button" class="chip" title={t().chooseFolder} onClick={browse}>
              <FolderOpen role="img" aria-label={t().workspace} />
              <span class="path">
                <bdi dir="ltr">{workspace}</bdi>
              </span>
            </button>
            <HeaderActions screen={screen} />
          </div>
          <AroundComposer screen={screen}>
            <Composer
              draft={draft}
              scope="new"
              placeholder={t().placeholder}
              workspace={workspace}
              send={start}
            >
              <Settings
                model={model ?? models.state.value?.default ?? "…"}
                effort={effort ?? info.value?.effort}
                mode={mode ?? info.value?.mode}
                onChange={async (change) => picks.change(change)}
              />
            </Composer>
          </AroundComposer>
          <ModelAdvice />
        </div>
      </main>
      <Panels screen={screen} />
    </>
  );
}
