import { Pencil, Trash2 } from "lucide-preact";
import { api, byId } from "../api/client";
import type { Summary } from "../api/types";
import { go, isOpen, links } from "../state/route";
import { IconButton } from "../ui/buttons";
import { Dialog, showDialog, TextDialog } from "../ui/dialogs";
import { t } from "../words";

export function SessionButtons({ session: { id, title, workspace } }: { session: Summary }) {
  const rename = () =>
    showDialog(
      <TextDialog
        title={t().rename}
        label={t().title}
        initial={title}
        onSubmit={(title) => api.PATCH("/api/sessions/{id}", { ...byId(id), body: { title } })}
      />,
    );
  const erase = async () => {
    await api.DELETE("/api/sessions/{id}", byId(id));
    if (isOpen(id)) go(links.new(workspace));
  };
  const confirm = () =>
    showDialog(
      <Dialog
        title={t().reallyDelete(title || t().untitled)}
        submit={t().delete}
        isDanger
        onSubmit={erase}
      />,
    );
  return (
    <>
      <IconButton icon={Pencil} label={t().rename} onClick={rename} />
      <IconButton icon={Trash2} label={t().delete} onClick={confirm} />
    </>
  );
}
