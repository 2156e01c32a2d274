// Compares two texts by their lines.

/** @typedef {{ sign: string, text: string, before: number, after: number }} Row */

/** Beyond this many pairs of lines, the changed middle counts as replaced whole. */
const MOST_PAIRS = 1_000_000;

/** @param {string} text */
const linesOf = (text) => (text ? text.replace(/\n$/, "").split("\n") : []);

/** @type {(old: string[], fresh: string[]) => Row[]} */
function compare(old, fresh) {
  let [start, oldEnd, freshEnd] = [0, old.length, fresh.length];
  while (start < Math.min(oldEnd, freshEnd) && old[start] === fresh[start]) start++;
  while (start < Math.min(oldEnd, freshEnd) && old[oldEnd - 1] === fresh[freshEnd - 1]) {
    oldEnd--;
    freshEnd--;
  }
  const width = freshEnd - start + 1;
  const pairs = (oldEnd - start + 1) * width;
  const table = new Uint32Array(pairs > MOST_PAIRS ? 0 : pairs);
  /** @type {(i: number, j: number) => number} How many lines the two rests have in common. */
  const common = (i, j) => table[(i - start) * width + j - start] ?? 0;
  for (let i = oldEnd - 1; i >= start && table.length > 0; i--) {
    for (let j = freshEnd - 1; j >= start; j--) {
      table[(i - start) * width + j - start] =
        old[i] === fresh[j]
          ? common(i + 1, j + 1) + 1
          : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  const rows = [];
  for (let i = 0, j = 0; i < old.length || j < fresh.length; ) {
    const place = { before: i + 1, after: j + 1 };
    if (old[i] === fresh[j] && i < oldEnd === j < freshEnd) {
      rows.push({ sign: " ", text: `${old[i++]}`, ...place });
      j++;
    } else if (i < oldEnd && (j >= freshEnd || common(i + 1, j) >= common(i, j + 1))) {
      rows.push({ sign: "-", text: `${old[i++]}`, ...place });
    } else rows.push({ sign: "+", text: `${fresh[j++]}`, ...place });
  }
  return rows;
}

/** @type {(old: string, fresh: string, context: number) => Row[][]} */
function hunks(old, fresh, context) {
  const rows = compare(linesOf(old), linesOf(fresh));
  /** @type {Row[][]} */
  const groups = [[]];
  for (const [at, row] of rows.entries()) {
    const near = rows.slice(Math.max(0, at - context), at + context + 1);
    if (near.some((it) => it.sign !== " ")) groups.at(-1)?.push(row);
    else if (groups.at(-1)?.length) groups.push([]);
  }
  return groups.filter((group) => group.length > 0);
}

/**
 * @param {string} old
 * @param {string} fresh
 */
export function generateDiffString(old, fresh, context = 4) {
  const groups = hunks(old, fresh, context);
  /** @param {Row} row */
  const spell = (row) => `${row.sign}${row.sign === "+" ? row.after : row.before} ${row.text}`;
  return {
    diff: groups.map((rows) => rows.map(spell).join("\n")).join("\n ...\n"),
    firstChangedLine: groups[0]?.find((row) => row.sign !== " ")?.after,
  };
}

/**
 * @param {string} path
 * @param {string} old
 * @param {string} fresh
 */
export function generateUnifiedPatch(path, old, fresh, context = 4) {
  const body = hunks(old, fresh, context).flatMap((rows) => {
    /** @type {(side: "before" | "after", absent: string) => string} */
    const range = (side, absent) => {
      const count = rows.filter((row) => row.sign !== absent).length;
      return `${(rows[0]?.[side] ?? 1) - (count ? 0 : 1)},${count}`;
    };
    const head = `@@ -${range("before", "+")} +${range("after", "-")} @@`;
    return [head, ...rows.map((row) => row.sign + row.text)];
  });
  return [`--- ${path}`, `+++ ${path}`, ...body, ""].join("\n");
}
