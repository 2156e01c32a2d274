// A whole reply as one of pi's streams. The host gives a plugin no parts before the end.

import { textOf } from "./messages.js";

/** @param {Promise<any>} reply */
export function streamOf(reply) {
  return {
    result: () => reply,
    async *[Symbol.asyncIterator]() {
      const message = await reply;
      if (message.stopReason === "error") {
        yield { type: "error", reason: "error", error: message };
        return;
      }
      const [text, place] = [textOf(message.content), { contentIndex: 0, partial: message }];
      yield { type: "start", partial: message };
      yield { type: "text_start", ...place };
      yield { type: "text_delta", delta: text, ...place };
      yield { type: "text_end", content: text, ...place };
      yield { type: "done", reason: "stop", message };
    },
  };
}
