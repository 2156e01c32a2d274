import { useLayoutEffect } from "preact/hooks";
import { refusedToken, token } from "../api/client";
import { connect, info, isCutOff } from "../api/events";
import { focusMainComposer } from "../conversation/focus";
import { guardGestures } from "../gestures";
import { PermissionsDialog } from "../permissions/PermissionsDialog";
import { followHost } from "../state/host";
import { permissionsShownFor } from "../state/permissions";
import { route } from "../state/route";
import { hasSidebar, isSidebarOver, showSidebar } from "../state/sidebar";
import { Dialogs } from "../ui/dialogs";
import { Toasts } from "../ui/Notes";
import { followViews } from "../views/screen";
import { t } from "../words";
import { NewSession } from "./NewSession";
import { PluginsScreen } from "./PluginsScreen";
import { SessionScreen } from "./SessionScreen";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";
import { followKeys } from "./shortcuts";

export function App() {
  useLayoutEffect(guardGestures, []);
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
  useLayoutEffect(followKeys, []);
  const now = route.value;
  return (
    <div class="shell">
      {now.screen !== "plugins" && (
        <button type="button" class="button skip" onClick={focusMainComposer}>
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
      {permissionsShownFor.value && <PermissionsDialog session={permissionsShownFor.value} />}
    </div>
  );
}
