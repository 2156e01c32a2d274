import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { api, body } from "../api/client";
import { byIdentity, type Identity } from "../state/plugins";
import { Problem } from "../ui/Notes";
import { withoutEscapes } from "../ui/printable";
import { useTask } from "../ui/useTask";
import { t } from "../words";

export function Log({ plugin }: { plugin: Identity }) {
  const text = useSignal("");
  const task = useTask();
  const read = () =>
    task.run(async () => {
      const log = await body(api.GET("/api/plugins/{name}/log", byIdentity(plugin)));
      text.value = withoutEscapes(log.text) || t().emptyLog;
    });
  // biome-ignore lint/correctness/useExhaustiveDependencies: once, when the fold opens
  useEffect(() => void read(), []);
  return (
    <>
      <Problem text={task.error} />
      <pre class="tool-output tail" tabIndex={0}>
        {text.value}
      </pre>
      <button type="button" class="button" onClick={read}>
        {t().refresh}
      </button>
    </>
  );
}
