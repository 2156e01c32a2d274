import { api, body } from "../api/client";
import { Mirror } from "../api/mirror";
import type { Plugin, Schemas } from "../api/types";
import { t } from "../words";
import { toast } from "./notes";

/** The plugins, and the installs, updates and rebuilds that wait for the user. */
export const pluginList = new Mirror(async () => {
  const [{ plugins }, { consents }] = await Promise.all([
    body(api.GET("/api/plugins")),
    body(api.GET("/api/consents")),
  ]);
  return { plugins, consents };
});

export const identityOf = ({ name, origin }: { name: string; origin: string }) =>
  `${name}@${origin}`;

export const isBundled = (plugin: Plugin) => plugin.origin === "bundled";

export const byName = (name: string) => ({ params: { path: { name } } });

/** Says how an install, an update or a rollback went. A consent shows by itself. */
export async function announce(answer: Promise<{ data?: Schemas["Installation"] }>) {
  const outcome = await body(answer);
  await pluginList.load();
  if (outcome.status === "needs-consent") return;
  const { status, name, version } = outcome;
  const text = status === "installed" ? t().nowRuns(version) : t().upToDate(version);
  toast({ level: "info", source: name, text });
}
