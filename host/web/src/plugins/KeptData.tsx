import { api } from "../api/client";
import type { Kept, Plugin } from "../api/types";
import { toast } from "../state/notes";
import { byIdentity, identityOf, keptList } from "../state/plugins";
import { Dialog, showDialog } from "../ui/dialogs";
import { spelledOut } from "../ui/printable";
import { t } from "../words";

const allKept = () => keptList.state.value?.kept ?? [];

export function KeptData() {
  if (allKept().length === 0) return null;
  return (
    <>
      <h2 class="group-title">{t().keptData}</h2>
      {allKept().map((kept) => (
        <section key={identityOf(kept)} class="card kept" aria-label={t().keptFor(kept.name)}>
          <div>
            <h3>{kept.name}</h3>
            <Contents kept={kept} />
          </div>
          <button type="button" class="button" onClick={() => showDialog(<Erase kept={kept} />)}>
            {t().erase}
          </button>
        </section>
      ))}
    </>
  );
}

/** What was kept under an installed plugin's name, from other origins. */
export function KeptOffers({ plugin }: { plugin: Plugin }) {
  const offered = allKept().filter((kept) => plugin.installed && kept.name === plugin.name);
  return offered.map((kept) => (
    <div key={kept.origin} class="note kept">
      <div>
        <p>{t().keptOffer}</p>
        <Contents kept={kept} />
      </div>
      <button type="button" class="button" onClick={() => showDialog(<Restore kept={kept} />)}>
        {t().restore}
      </button>
    </div>
  ));
}

function Contents({ kept: { origin, storage_bytes, settings, secrets } }: { kept: Kept }) {
  const parts = [
    t().keptStorage(Math.ceil(storage_bytes / 1024)),
    settings.length > 0 && t().keptSettings(settings.join(", ")),
    secrets.length > 0 && t().keptSecrets(secrets.join(", ")),
  ];
  return (
    <>
      <p>{spelledOut(parts.filter(Boolean).join(" · "))}</p>
      <code class="origin">{spelledOut(origin)}</code>
    </>
  );
}

function Erase({ kept }: { kept: Kept }) {
  const erase = async () => {
    await api.DELETE("/api/kept-data/{name}", byIdentity(kept));
    await keptList.load();
  };
  return (
    <Dialog title={t().reallyErase(kept.name)} submit={t().erase} isDanger onSubmit={erase}>
      <Contents kept={kept} />
    </Dialog>
  );
}

function Restore({ kept }: { kept: Kept }) {
  const restore = async () => {
    const body = { replace: true };
    await api.POST("/api/kept-data/{name}/restore", { ...byIdentity(kept), body });
    toast({ level: "info", source: kept.name, text: t().restored });
    await keptList.load();
  };
  return (
    <Dialog title={t().reallyRestore(kept.name)} submit={t().restore} onSubmit={restore}>
      <Contents kept={kept} />
      <p class="muted">{t().restoreReplaces}</p>
    </Dialog>
  );
}
