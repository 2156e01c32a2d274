// Finds texts that have a query's characters in order.

/**
 * A lower score is a better match: gaps and a late start cost, and the start of a word gains.
 * @param {string} query
 * @param {string} text
 */
export function fuzzyMatch(query, text) {
  const lower = text.toLowerCase();
  let [score, next] = [0, Math.max(0, lower.indexOf(query.toLowerCase()))];
  for (const character of query.toLowerCase()) {
    const at = lower.indexOf(character, next);
    if (at < 0) return { matches: false, score: 0 };
    const startsWord = at === 0 || /[\s\-_./:]/.test(lower.charAt(at - 1));
    score += at - next + at / 100 - (startsWord ? 3 : 0);
    next = at + character.length;
  }
  return { matches: true, score };
}

/**
 * The items that match every word of the query, best first.
 * @template T
 * @param {T[]} items
 * @param {string} query
 * @param {(item: T) => string} textOf
 * @param {(item: T) => number} [penaltyOf]
 */
export function fuzzyFilter(items, query, textOf, penaltyOf) {
  const words = query.split(/\s+/).filter(Boolean);
  if (words.length === 0) return items;
  const scored = items.flatMap((item) => {
    const results = words.map((word) => fuzzyMatch(word, textOf(item)));
    const score = results.reduce((sum, it) => sum + it.score, penaltyOf?.(item) ?? 0);
    return results.every((it) => it.matches) ? [{ item, score }] : [];
  });
  return scored.sort((a, b) => a.score - b.score).map(({ item }) => item);
}
