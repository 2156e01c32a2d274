import { type Signal, signal } from "@preact/signals";
import type { Image, Waiting } from "../api/types";
import { stored } from "./stored";

/** More than a queue holds. */
const IDS_KEPT = 64;

/** Too large for the browser's storage, they last only as long as the tab. */
const imagesByKey = new Map<string, Signal<Image[]>>();

export type Draft = ReturnType<typeof draftAt>;

/** What the user has typed and not sent. Text that comes back joins it, and never replaces it. */
export function draftAt(key: string) {
  const draft = stored(`${key}:draft`, { text: "", returned: [] as string[] });
  const images = imagesByKey.get(key) ?? signal([]);
  imagesByKey.set(key, images);
  const set = (text: string) => {
    draft.value = { ...draft.peek(), text };
  };
  const join = (...texts: string[]) => texts.filter((text) => text.trim()).join("\n\n");
  return {
    get text() {
      return draft.value.text;
    },
    set,
    images,
    /** Empties it, for sending. */
    take() {
      const taken = { text: draft.peek().text, images: images.peek() };
      set("");
      images.value = [];
      return taken;
    },
    /** For a message that was refused. */
    restore(taken: { text: string; images: Image[] }) {
      set(join(taken.text, draft.peek().text));
      images.value = [...taken.images, ...images.peek()];
    },
    /** Takes each message once, however many answers, frames and tabs report it. */
    takeBack(messages: Waiting[]) {
      const { text, returned } = draft.peek();
      const fresh = messages.filter((message) => !returned.includes(message.id));
      if (fresh.length === 0) return;
      draft.value = {
        text: join(text, ...fresh.map((message) => message.text)),
        returned: [...returned, ...fresh.map((message) => message.id)].slice(-IDS_KEPT),
      };
    },
  };
}
