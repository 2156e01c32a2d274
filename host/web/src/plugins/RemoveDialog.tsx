import { useState } from "preact/hooks";
import { api } from "../api/client";
import { byName } from "../state/plugins";
import { Dialog } from "../ui/dialogs";
import { t } from "../words";

export function RemoveDialog({ name }: { name: string }) {
  const [keepsData, setKeepsData] = useState(false);
  const remove = () =>
    api.POST("/api/plugins/{name}/remove", { ...byName(name), body: { keep_data: keepsData } });
  return (
    <Dialog title={t().reallyRemove(name)} submit={t().remove} isDanger onSubmit={remove}>
      <p class="muted">{t().removeErases}</p>
      <label class="checkbox">
        <input type="checkbox" checked={keepsData} onChange={() => setKeepsData(!keepsData)} />
        {t().keepData}
      </label>
    </Dialog>
  );
}
