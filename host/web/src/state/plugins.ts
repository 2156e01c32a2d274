import { computed, signal } from "@preact/signals";
import { api, body, byId } from "../api/client";
import { Mirror } from "../api/mirror";
import type { Consent, Plugin, Schemas } from "../api/types";
import { t } from "../words";
import { report, toast } from "./notes";

/** The plugins, and the installs, updates and rebuilds that wait for the user. */
export const pluginList = new Mirror(async () => {
  const [{ plugins }, { consents }] = await Promise.all([
    body(api.GET("/api/plugins")),
    body(api.GET("/api/consents")),
  ]);
  return { plugins, consents };
});

/** The data of plugins that are no longer there. Only the plugins page loads it. */
export const keptList = new Mirror(() => body(api.GET("/api/kept-data")));

export interface Identity {
  name: string;
  origin: string;
}

export const identityOf = ({ name, origin }: Identity) => `${name}@${origin}`;

export const isBundled = (plugin: Plugin) => plugin.origin === "bundled";

/** A name alone may be another plugin's too. */
export const byIdentity = (plugin: Identity) => ({
  params: { path: { name: identityOf(plugin) } },
});

/** The id of a consent, or the identity of a plugin, that is to be scrolled into view. */
export const awaitedCard = signal<string | null>(null);

/** The consents whose plugins are being compiled. The server no longer lists them. */
export const allowing = signal<Consent[]>([]);

export const shownConsents = computed(() => {
  const waiting = pluginList.state.value?.consents ?? [];
  return [...waiting, ...allowing.value.filter(({ id }) => !waiting.some((it) => it.id === id))];
});

/** Says how an install, an update or a rollback went, or brings its consent into view. */
export async function announce(answer: Promise<{ data?: Schemas["Installation"] }>) {
  const outcome = await body(answer);
  await pluginList.load();
  if (outcome.status === "needs-consent") {
    awaitedCard.value = outcome.consent.id;
    return;
  }
  const { status, name, version } = outcome;
  const text = status === "installed" ? t().nowRuns(version) : t().upToDate(version);
  toast({ level: "info", source: name, text });
  const plugin = pluginList.state.peek()?.plugins.find((it) => it.name === name && it.installed);
  awaitedCard.value = plugin ? identityOf(plugin) : null;
}

export async function answerConsent(consent: Consent, allow: boolean) {
  const { id, name, version } = consent;
  if (allow) allowing.value = [...allowing.peek(), consent];
  try {
    await api.POST("/api/consents/{id}", { ...byId(id), body: { allow } });
    toast({ level: "info", source: name, text: (allow ? t().nowRuns : t().declined)(version) });
    if (allow) awaitedCard.value = identityOf(consent);
  } catch (error) {
    // An answer uses the consent up even if it fails, so its card cannot hold the failure.
    report(error, name);
  }
  await pluginList.load();
  allowing.value = allowing.peek().filter((it) => it.id !== id);
}
