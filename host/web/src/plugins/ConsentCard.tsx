import { ShieldQuestionMark } from "lucide-preact";
import { api, byId } from "../api/client";
import type { Consent } from "../api/types";
import { report } from "../state/notes";
import { pluginList } from "../state/plugins";
import { spelledOut } from "../ui/printable";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { Grants } from "./Grants";

/** Like an approval, it never takes the focus. */
export function ConsentCard({ consent }: { consent: Consent }) {
  const { id, reason, name, version, origin, digest, grants } = consent;
  const task = useTask();
  const answer = (allow: boolean) =>
    task.run(async () => {
      // An answer uses the consent up even if it fails, so the card cannot hold the failure.
      await api
        .POST("/api/consents/{id}", { ...byId(id), body: { allow } })
        .catch((error) => report(error, name));
      await pluginList.load();
    });
  return (
    <fieldset class="approval" aria-label={t().needsConsent(name)} disabled={task.isBusy}>
      <div class="approval-title">
        <ShieldQuestionMark />
        <strong>{t().consentTitles[reason](spelledOut(`${name} ${version}`))}</strong>
      </div>
      <p>{t().consentReasons[reason]}</p>
      <Grants grants={grants} />
      <code class="origin">
        {spelledOut(origin)}
        <br />
        {digest}
      </code>
      <div class="buttons">
        <button
          type="button"
          class="button primary"
          aria-busy={task.isBusy}
          onClick={() => answer(true)}
        >
          {t().allow}
        </button>
        <button type="button" class="button" onClick={() => answer(false)}>
          {t().decline}
        </button>
      </div>
    </fieldset>
  );
}
