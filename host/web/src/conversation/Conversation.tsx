import { useRef } from "preact/hooks";
import { explain } from "../api/client";
import type { Outgoing } from "../state/sending";
import { Problem } from "../ui/Notes";
import { AroundComposer } from "../views/AroundComposer";
import type { Screen } from "../views/screen";
import { Composer, type ComposerProps } from "./Composer";
import { Queue } from "./Queue";
import { Transcript } from "./Transcript";

/** A transcript with its queue and composer: the main one, given its `screen`, or one in a panel. */
export function Conversation({ screen, ...props }: ComposerProps & { screen?: Screen }) {
  const session = props.session?.isGone.value ? undefined : props.session;
  const toEnd = useRef<() => void>(null);
  const send = (outgoing: Outgoing) => {
    toEnd.current?.();
    return props.send(outgoing);
  };
  const error = session?.error.value;
  return (
    <div class="conversation">
      {session ? (
        <Transcript key={session.id} session={session} toEndRef={toEnd} />
      ) : (
        <div class="transcript" />
      )}
      <div class="dock">
        <Problem text={error ? explain(error) : null} />
        {session && <Queue session={session} draft={props.draft} />}
        <AroundComposer screen={screen}>
          <Composer {...props} session={session} send={send} />
        </AroundComposer>
      </div>
    </div>
  );
}
