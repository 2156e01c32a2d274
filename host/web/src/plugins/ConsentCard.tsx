import { ShieldQuestionMark } from "lucide-preact";
import type { Consent } from "../api/types";
import { allowing, answerConsent } from "../state/plugins";
import { spelledOut } from "../ui/printable";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { Grants } from "./Grants";
import { Progress } from "./Progress";
import { useAwaited } from "./useAwaited";

/** Like an approval, it never takes the focus. */
export function ConsentCard({ consent }: { consent: Consent }) {
  const { id, reason, name, version, origin, digest, grants } = consent;
  const task = useTask();
  const card = useAwaited<HTMLFieldSetElement>(id);
  const isAllowed = allowing.value.some((it) => it.id === id);
  const answer = (allow: boolean) => task.run(() => answerConsent(consent, allow));
  return (
    <fieldset
      ref={card}
      class="approval consent"
      aria-label={t().needsConsent(name)}
      disabled={task.isBusy}
    >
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
      {isAllowed ? (
        <Progress text={t().compiling(name)} />
      ) : (
        <div class="buttons">
          <button type="button" class="button primary" onClick={() => answer(true)}>
            {t().allow}
          </button>
          <button type="button" class="button" onClick={() => answer(false)}>
            {t().decline}
          </button>
        </div>
      )}
    </fieldset>
  );
}
