import type { Plugin } from "../api/types";
import { Fold } from "../ui/Fold";
import { withoutEscapes } from "../ui/printable";
import { t } from "../words";

/** How the rebuild of a watched plugin is going, unless it has gone well. */
export function Build({ plugin: { name, build } }: { plugin: Plugin }) {
  if (build?.state === "building") {
    return (
      <p class="build working" role="status">
        {t().building(name)}
      </p>
    );
  }
  if (build?.state !== "failed") return null;
  return (
    <div class="build failed" role="alert">
      <Fold class="compiler" summary={t().buildFailed(name)} isOpen>
        <pre tabIndex={0}>{withoutEscapes(build.message)}</pre>
      </Fold>
    </div>
  );
}
