// The names and arguments of the built-in tools, in pi's terms and in Sideroom's.

/** @typedef {Record<string, any>} Arguments */

const BUILT_IN = ["read", "write", "edit", "glob", "grep", "bash", "job_output", "job_kill"];

/** @param {string} name */
export function toPiName(name) {
  return name === "glob" ? "find" : name;
}

/** @param {string} piName */
export function fromPiName(piName) {
  return piName === "find" ? "glob" : piName;
}

/** @param {string} piName */
export function isBuiltIn(piName) {
  return BUILT_IN.includes(fromPiName(piName));
}

/**
 * Arguments that pi lacks, such as `workdir`, stay in, so that a guard can see them.
 * @param {string} name
 * @param {Arguments} args
 * @returns {{ name: string, input: Arguments }}
 */
export function toPiCall(name, args) {
  if (name !== "edit") return { name: toPiName(name), input: { ...args } };
  const { old_text, new_text, edits = [{ old_text, new_text }], ...rest } = args;
  const input = {
    ...rest,
    edits: [edits].flat().map((edit) => ({ oldText: edit?.old_text, newText: edit?.new_text })),
  };
  // Guards for an older pi read one edit from the input itself.
  for (const key of /** @type {const} */ (["oldText", "newText"])) {
    Object.defineProperty(input, key, {
      get: () => input.edits[0]?.[key],
      set: (value) => Object.assign(input.edits[0] ?? {}, { [key]: value }),
    });
  }
  return { name, input };
}

/**
 * The arguments of each call that it takes here: an `edit` with several changes is several.
 * @param {string} piName
 * @param {Arguments} input
 * @returns {Arguments[]}
 */
export function fromPiInput(piName, input) {
  if (piName === "edit") {
    const { oldText, newText, edits = [{ oldText, newText }], ...rest } = input;
    return edits.map((/** @type {Arguments} */ edit) => {
      return { ...rest, old_text: edit.oldText, new_text: edit.newText };
    });
  }
  if (piName === "grep") {
    const { ignoreCase, literal, context: _, limit: __, pattern, ...rest } = input;
    const escaped = literal ? pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : pattern;
    return [{ pattern: ignoreCase ? `(?i)${escaped}` : escaped, ...rest }];
  }
  if (piName === "find") return [{ ...input, limit: undefined }];
  return [input];
}
