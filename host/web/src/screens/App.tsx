import { useEffect, useLayoutEffect } from "preact/hooks";
import { refusedToken, token } from "../api/client";
import { connect, info, isCutOff } from "../api/events";
import { followHost } from "../state/host";
import { go, links, route } from "../state/route";
import { Dialogs } from "../ui/dialogs";
import { focusComposer } from "../ui/keys";
import { Toasts } from "../ui/Notes";
import { followViews } from "../views/screen";
import { t } from "../words";
import { hasSidebar, isSidebarOver, showSidebar } from "./layout";
import { NewSession } from "./NewSession";
import { PluginsScreen } from "./PluginsScreen";
import { SessionScreen } from "./SessionScreen";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";

export function App() {
  const isSignedIn = token.value && token.value !== refusedToken.value;
  return isSignedIn ? <Connected key={token.value} /> : <SignIn />;
}

function Connected() {
  useLayoutEffect(connect, []);
  return (
    <>
      {isCutOff.value && (
        <div class="cut-off" role="alert">
          {t().reconnecting}
        </div>
      )}
      {info.value && <Shell />}
    </>
  );
}

function Shell() {
  useLayoutEffect(followHost, []);
  useLayoutEffect(followViews, []);
  useEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);
  const now = route.value;
  return (
    <div class="shell">
      {now.screen !== "plugins" && (
        <button type="button" class="button skip" onClick={focusComposer}>
          {t().skipToComposer}
        </button>
      )}
      {hasSidebar.value && <Sidebar />}
      {isSidebarOver.value && (
        <button
          type="button"
          class="scrim"
          tabIndex={-1}
          aria-label={t().close}
          onClick={() => showSidebar(false)}
        />
      )}
      <div class="stage" inert={isSidebarOver.value}>
        {now.screen === "new" && <NewSession chosen={now.workspace} />}
        {now.screen === "session" && <SessionScreen key={now.id} id={now.id} />}
        {now.screen === "plugins" && <PluginsScreen />}
      </div>
      <Toasts />
      <Dialogs />
    </div>
  );
}

function onShortcut(event: KeyboardEvent) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const key = event.key.toLowerCase();
  if (key === "k" && !event.shiftKey) {
    showSidebar(true);
    requestAnimationFrame(() => document.querySelector<HTMLElement>(".search input")?.focus());
  } else if (key === "o" && event.shiftKey) {
    go(links.new());
  } else if (key === ".") {
    const boxes = [...document.querySelectorAll<HTMLElement>(".composer textarea")];
    boxes.find((box) => box !== document.activeElement && box.checkVisibility())?.focus();
  } else {
    return;
  }
  event.preventDefault();
}
