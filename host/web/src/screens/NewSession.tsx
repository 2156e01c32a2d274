import { useSignal } from "@preact/signals";
import { FolderOpen } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { api, body, byId } from "../api/client";
import { info } from "../api/events";
import type { Schemas } from "../api/types";
import { Composer } from "../conversation/Composer";
import { Settings } from "../conversation/Settings";
import { CodeBlock } from "../markdown/CodeBlock";
import { PluginNews } from "../plugins/PluginNews";
import { draftAt } from "../state/drafts";
import { models } from "../state/host";
import { report } from "../state/notes";
import { go, links } from "../state/route";
import { isCommand, type Outgoing, send } from "../state/sending";
import { showDialog } from "../ui/dialogs";
import { FolderDialog } from "../ui/FolderDialog";
import { focusComposer } from "../ui/keys";
import { HeaderActions, Panels, ViewErrors } from "../views/Panels";
import { useScreen } from "../views/screen";
import { t } from "../words";
import { TopBar, useTitle } from "./layout";

const LAUNCHES = [
  "ANTHROPIC_API_KEY=… sideroom",
  "OPENAI_API_KEY=… sideroom",
  "OPENAI_BASE_URL=http://localhost:11434/v1 sideroom --model openai/qwen3",
].join("\n");

const PROVIDER = `[providers.deepseek]
base_url = "https://api.deepseek.com"
api_key_env = "DEEPSEEK_API_KEY"
models = ["deepseek-v4-pro"]`;

export function NewSession({ chosen }: { chosen: string | null }) {
  const workspace = chosen ?? info.value?.workspace ?? "~";
  const screen = useScreen({ workspace });
  const settings = useSignal<Omit<Schemas["NewSession"], "workspace">>({});
  const created = useRef<string>(null);
  const draft = draftAt("new");
  useTitle(t().newSession);
  useLayoutEffect(focusComposer, []);

  const enter = (id: string) => {
    created.current = id;
    draftAt(id).restore(draft.take());
    screen.handOverTo(id);
    go(links.session(id));
  };
  const start = async (outgoing: Outgoing) => {
    if (created.current) return sendInside(created.current, outgoing);
    const { id } = await body(
      api.POST("/api/sessions", { body: { workspace, ...settings.value } }),
    );
    if (isCommand(outgoing.text)) {
      // It may ask for an approval, which only the session's screen shows.
      enter(id);
      return sendInside(id, outgoing);
    }
    await send(id, outgoing).catch(async (refusal) => {
      // A refused first message leaves no empty session behind.
      await api.DELETE("/api/sessions/{id}", byId(id));
      throw refusal;
    });
    enter(id);
  };
  const browse = () =>
    showDialog(<FolderDialog start={workspace} onPick={(path) => go(links.new(path))} />);

  const { model, effort, mode } = settings.value;
  return (
    <>
      <main>
        <TopBar />
        <PluginNews />
        <ViewErrors screen={screen} />
        <div class="page new-session">
          <h1>{t().welcome}</h1>
          <div class="buttons">
            <button type="button" class="chip" title={t().chooseFolder} onClick={browse}>
              <FolderOpen role="img" aria-label={t().workspace} />
              <span>{workspace}</span>
            </button>
            <HeaderActions screen={screen} />
          </div>
          <Composer
            draft={draft}
            scope="new"
            placeholder={t().placeholder}
            workspace={workspace}
            send={start}
          >
            <Settings
              model={model ?? models.state.value?.default ?? "…"}
              effort={effort}
              mode={mode ?? info.value?.mode}
              onChange={async (change) => {
                settings.value = { ...settings.value, ...change };
              }}
            />
          </Composer>
          <ModelAdvice />
        </div>
      </main>
      <Panels screen={screen} />
    </>
  );
}

/** Once this page is gone, a refused text belongs in the session's own composer. */
function sendInside(session: string, outgoing: Outgoing) {
  return send(session, outgoing).catch((refusal) => {
    draftAt(session).restore(outgoing);
    report(refusal);
  });
}

function ModelAdvice() {
  if (!models.state.value?.advice) return null;
  return (
    <section class="card" aria-label={t().addModel}>
      <h2>{t().addModel}</h2>
      <p>{t().addModelWhy}</p>
      <CodeBlock code={LAUNCHES} language="sh" />
      <p>
        {t().addModelFile} <code>{info.value?.config_file}</code>
      </p>
      <CodeBlock code={PROVIDER} language="toml" />
    </section>
  );
}
