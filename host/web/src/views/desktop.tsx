// Plugins' notifications. The browser shows them only once the user has allowed that.

import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { Schemas } from "../api/types";
import { toast } from "../state/notes";
import { go, links } from "../state/route";
import { stored } from "../state/stored";
import { IconButton } from "../ui/buttons";
import { t } from "../words";

/** The plugin whose notification the browser has not been allowed to show. */
const heldBack = signal<string | null>(null);
const isDeclined = stored("declined-notifications", false);

/** A user who is looking at the page gets a toast instead. */
export function notifyDesktop({ plugin, session, text }: Schemas["Notify"]) {
  const permission = globalThis.Notification?.permission;
  if (permission === "default") heldBack.value = plugin;
  if (permission !== "granted" || document.hasFocus()) {
    return toast({ level: "info", text, source: plugin });
  }
  // With one tag, those of several tabs show as one.
  const tag = JSON.stringify([plugin, session, text]);
  new Notification(`${plugin} · Sideroom`, { body: text, tag }).onclick = () => {
    window.focus();
    if (session) go(links.session(session));
  };
}

/** A browser asks for its permission only after a click. */
export function NotificationOffer() {
  if (!heldBack.value || isDeclined.value) return null;
  const allow = () => {
    heldBack.value = null;
    void Notification.requestPermission();
  };
  const decline = () => {
    isDeclined.value = true;
  };
  return (
    <div class="note offer">
      <span class="plain">{t().wantsToNotify(heldBack.value)}</span>
      <button type="button" class="button" onClick={allow}>
        {t().allowNotifications}
      </button>
      <IconButton icon={X} label={t().dismiss} onClick={decline} />
    </div>
  );
}
