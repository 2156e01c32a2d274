// Lets lists, text fields and loaders say that they were drawn, however deep in a component they are.

/**
 * @typedef {object} Control
 * @property {"list" | "field" | "loader"} kind
 * @property {string[]} [lines] What a list drew of its rows.
 * @property {string[]} [labels] All of a list's rows.
 * @property {(row: number) => void} [moveTo]
 * @property {() => void} [clear] Empties a field.
 */

/** @type {Control[] | undefined} */
let drawn;

/** @param {Control} control */
export function announce(control) {
  drawn?.push(control);
}

/** @param {() => readonly string[]} render */
export function watch(render) {
  /** @type {Control[]} */
  const controls = [];
  drawn = controls;
  try {
    return { lines: render(), controls };
  } finally {
    drawn = undefined;
  }
}
