import { useState } from "preact/hooks";
import { api } from "../api/client";
import { toast } from "../state/notes";
import { byIdentity, type Identity, keptList } from "../state/plugins";
import { Dialog } from "../ui/dialogs";
import { t } from "../words";
import { editsOf } from "./edits";

export function RemoveDialog({ plugin }: { plugin: Identity }) {
  const { name } = plugin;
  const [keepsData, setKeepsData] = useState(false);
  const remove = async () => {
    const body = { keep_data: keepsData };
    await api.POST("/api/plugins/{name}/remove", { ...byIdentity(plugin), body });
    editsOf(plugin).value = new Map();
    toast({ level: "info", source: name, text: t().removed });
    await keptList.load();
  };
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
