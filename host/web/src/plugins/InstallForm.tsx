import { useState } from "preact/hooks";
import { api } from "../api/client";
import { announce } from "../state/plugins";
import { submitting } from "../ui/keys";
import { Problem } from "../ui/Notes";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { Progress } from "./Progress";

export function InstallForm() {
  const [source, setSource] = useState("");
  const task = useTask();
  const install = async () => {
    await announce(api.POST("/api/plugins", { body: { source: source.trim() } }));
    setSource("");
  };
  return (
    <form class="field" onSubmit={submitting(() => task.run(install))}>
      <div class="field-row">
        <input
          required
          autocomplete="off"
          spellcheck={false}
          readOnly={task.isBusy}
          aria-label={t().source}
          placeholder={t().sourceHint}
          value={source}
          onInput={(event) => setSource(event.currentTarget.value)}
        />
        <button type="submit" class="button primary" disabled={task.isBusy}>
          {t().install}
        </button>
      </div>
      {task.isBusy && <Progress text={t().fetching} />}
      <Problem text={task.error} />
    </form>
  );
}
