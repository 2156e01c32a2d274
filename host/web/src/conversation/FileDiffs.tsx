// What a tool call did to files, as the host recorded it.

import type { FileDiff } from "../api/types";
import { Diff, linesOf } from "../ui/Diff";
import { Fold } from "../ui/Fold";
import { spelledOut } from "../ui/printable";
import { t } from "../words";

/** With more files than this, each starts folded, so that the card reads as a list. */
const MOST_OPEN = 3;

const hasLines = ({ added, removed }: FileDiff) => added + removed > 0;

export function LineCounts({ diffs }: { diffs: FileDiff[] }) {
  if (!diffs.some(hasLines)) return null;
  const total = (key: "added" | "removed") => diffs.reduce((sum, diff) => sum + diff[key], 0);
  return (
    <span class="tool-counts">
      <ins>+{total("added")}</ins> <del>−{total("removed")}</del>
    </span>
  );
}

/** Each file under its own name, which is relative if it lies in the workspace. */
export function FileDiffs({ diffs, workspace }: { diffs: FileDiff[]; workspace?: string }) {
  const nameOf = ({ path }: FileDiff) =>
    spelledOut(path.startsWith(`${workspace}/`) ? path.slice(`${workspace}/`.length) : path);
  return (
    <>
      {diffs.map((diff) => (
        <Fold
          key={diff.path}
          class="file-diff"
          isOpen={diffs.length <= MOST_OPEN}
          summary={
            <>
              <code>{nameOf(diff)}</code>
              <span class="muted">{t().fileChanges[diff.kind]}</span>
              <LineCounts diffs={[diff]} />
            </>
          }
        >
          <Hunks diff={diff} />
        </Fold>
      ))}
    </>
  );
}

export function Hunks({ diff }: { diff: FileDiff }) {
  const remark = remarkOn(diff);
  return (
    <>
      {diff.hunks && <Diff lines={linesOf(diff.hunks).map(spelledOut)} />}
      {remark && <p class="diff-remark">{remark}</p>}
    </>
  );
}

function remarkOn(diff: FileDiff) {
  if (hasLines(diff)) return diff.is_cut ? t().diffIsCut : null;
  return diff.is_cut ? t().diffIsNotText : t().noLinesChanged;
}
