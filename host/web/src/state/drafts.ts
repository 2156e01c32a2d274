import { type Signal, signal } from "@preact/signals";
import type { Image, Waiting } from "../api/types";
import { stored } from "./stored";

/** More than a queue holds. */
const IDS_KEPT = 64;

/** Too large for the browser's storage, they last only as long as the tab. */
const imagesByName = new Map<string, Signal<Image[]>>();

/** What leaves a draft to be sent. */
export interface Taken {
  text: string;
  images: Image[];
  /** The host counts all sends with one key as one. */
  key?: string;
}

export type Draft = ReturnType<typeof draftAt>;

/** What the user has typed and not sent. Text that comes back joins it, and never replaces it. */
export function draftAt(name: string) {
  const draft = stored(`${name}:draft`, { text: "", returned: [] as string[] });
  /** A send that came back with no reply, and so may have arrived. */
  const inDoubt = stored<Omit<Taken, "images"> | null>(`${name}:in-doubt`, null);
  const images = imagesByName.get(name) ?? signal([]);
  imagesByName.set(name, images);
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
    /** Adds an image, which makes it another message than any that was sent. */
    attach(image: Image) {
      images.value = [...images.peek(), image];
      inDoubt.value = null;
    },
    /** Empties it, for sending. A text that may have arrived already goes with the same key. */
    take(): Taken {
      const { text } = draft.peek();
      const earlier = inDoubt.peek();
      const key = earlier?.text === text ? earlier.key : crypto.randomUUID();
      const taken = { text, images: images.peek(), key };
      set("");
      images.value = [];
      inDoubt.value = null;
      return taken;
    },
    /** Puts back what was not sent or, if it comes with its key, what may not have been. */
    restore({ text, key, images: returned }: Taken) {
      set(join(text, draft.peek().text));
      images.value = [...returned, ...images.peek()];
      if (key) inDoubt.value = { text, key };
      else if (returned.length > 0) inDoubt.value = null;
    },
    /** Takes a plugin's text in place of the draft that it has read, or else after what is there. */
    compose(text: string, replaces?: string | null) {
      const typed = draft.peek().text;
      if (typed === replaces) set(text);
      // Another tab may have taken it already.
      else if (!typed.endsWith(text)) set(join(typed, text));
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
