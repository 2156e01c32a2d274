import { X } from "lucide-preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { api, body, byId } from "../api/client";
import type { Permission, Schemas } from "../api/types";
import { focusMainComposer } from "../conversation/focus";
import { showPermissions } from "../state/permissions";
import { IconButton } from "../ui/buttons";
import { useModal } from "../ui/dialogs";
import { Problem } from "../ui/Notes";
import { spelledOut } from "../ui/printable";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { NewRuleForm } from "./NewRuleForm";
import { describeRule } from "./rules";

const SCOPES = ["session", "workspace", "config"] as const;

/** Lists all that a session allows without asking, and lets the user add to that or revoke it. */
export function PermissionsDialog({ session }: { session: string }) {
  const { dialog, close } = useModal();
  const heading = useRef<HTMLHeadingElement>(null);
  const [list, setList] = useState<Schemas["PermissionList"]>();
  const task = useTask();
  const load = () => body(api.GET("/api/sessions/{id}/permissions", byId(session))).then(setList);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each change answers with the new list
  useEffect(() => void task.run(load), []);

  const add = (added: Schemas["NewPermission"]) =>
    body(api.POST("/api/sessions/{id}/permissions", { ...byId(session), body: added })).then(
      setList,
    );
  const revoke = (permission: string) => {
    // The button is about to go, and would take the focus with it.
    heading.current?.focus();
    const params = { path: { id: session, permission } };
    // It is read again even after a failure, since another client may have revoked this one.
    void task.run(() =>
      api.DELETE("/api/sessions/{id}/permissions/{permission}", { params }).finally(load),
    );
  };
  const onClose = () => {
    showPermissions(null);
    // The new-session page's composer, which had the focus, is gone by now.
    if (!document.activeElement?.closest(".stage")) focusMainComposer();
  };
  return (
    <dialog ref={dialog} class="permissions" aria-label={t().permissions} onClose={onClose}>
      <header>
        <h2 ref={heading} tabIndex={-1}>
          {t().permissions}
        </h2>
        <IconButton icon={X} label={t().close} onClick={close} />
      </header>
      <p class="muted">{t().permissionsAbout}</p>
      <Problem text={task.error} />
      {list?.permissions.length === 0 && <p>{t().noPermissions}</p>}
      {SCOPES.map((scope) => {
        const own = list?.permissions.filter((it) => it.scope === scope) ?? [];
        own.sort((a, b) => a.text.localeCompare(b.text));
        return (
          own.length > 0 && (
            <section key={scope} aria-label={t().permissionScopes[scope]}>
              <h3>{t().permissionScopes[scope]}</h3>
              <ul>
                {own.map((it, index) => (
                  <Row key={it.id ?? index} permission={it} onRevoke={revoke} />
                ))}
              </ul>
            </section>
          )
        );
      })}
      <NewRuleForm onAdd={add} />
      {list && <Withheld names={list.withheld} />}
    </dialog>
  );
}

function Row({
  permission: { id, rule },
  onRevoke,
}: {
  permission: Permission;
  onRevoke: (id: string) => void;
}) {
  const textId = useId();
  return (
    <li>
      <div id={textId} class="plain">
        {describeRule(rule)}
        {rule.type === "call" && rule.detail && <code>{spelledOut(rule.detail)}</code>}
      </div>
      {id && (
        <button type="button" class="button" aria-describedby={textId} onClick={() => onRevoke(id)}>
          {t().revoke}
        </button>
      )}
    </li>
  );
}

function Withheld({ names }: { names: string[] }) {
  return (
    <section aria-label={t().withheld}>
      <h3>{t().withheld}</h3>
      <p class="muted">{names.length > 0 ? t().withheldAbout : t().noneWithheld}</p>
      {names.length > 0 && <code class="plain">{spelledOut(names.join(", "))}</code>}
    </section>
  );
}
