// The head of a Markdown file, in the common part of YAML: maps, lists, scalars and blocks of text.

/** @param {string} content */
export function parseFrontmatter(content) {
  const text = content.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const head = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text);
  if (!head) return { frontmatter: {}, body: text };
  const frontmatter = parseBlock(`${head[1]}`.split("\n")) ?? {};
  return { frontmatter, body: text.slice(head[0].length).trim() };
}

/** @param {string} content */
export function stripFrontmatter(content) {
  return parseFrontmatter(content).body;
}

const KEY = /^("[^"]*"|'[^']*'|[^\s"'[{].*?):(?:\s+|$)/;

/** @param {string} line */
const isContent = (line) => /^\s*[^\s#]/.test(line);

/** @param {string[]} lines */
function dedent(lines) {
  const indent = Math.max(0, lines.find((line) => line.trim())?.search(/\S/) ?? 0);
  return lines.map((line) => line.slice(Math.min(indent, Math.max(0, line.search(/\S|$/)))));
}

/**
 * @param {string[]} indented
 * @returns {any}
 */
function parseBlock(indented) {
  const start = indented.findIndex(isContent);
  if (start < 0) return null;
  const lines = dedent(indented.slice(start));
  const isList = /^-(\s|$)/.test(`${lines[0]}`);
  if (!isList && !KEY.test(`${lines[0]}`)) return parseValue(`${lines[0]}`, lines.slice(1));
  /** @type {[string, ...string[]][]} */
  const items = [];
  for (const line of lines) {
    if (isList ? /^-(\s|$)/.test(line) : /^(?!- )[^\s#]/.test(line)) items.push([line]);
    else if (!line.startsWith("#")) items.at(-1)?.push(line);
  }
  if (isList) return items.map(([first, ...rest]) => parseBlock([` ${first.slice(1)}`, ...rest]));
  const entries = items.map(([first, ...rest]) => {
    const key = KEY.exec(first);
    if (!key) throw new SyntaxError(`the front matter has "${first}"; write it as "key: value"`);
    return [parseScalar(`${key[1]}`), parseValue(first.slice(key[0].length), rest)];
  });
  return Object.fromEntries(entries);
}

/** @type {(first: string, rest: string[]) => unknown} */
function parseValue(first, rest) {
  if (!isContent(first)) return parseBlock(rest);
  if (!/^[|>][+-]?\s*$/.test(first)) {
    return parseScalar([first, ...rest].map((line) => line.trim()).join(" "));
  }
  const block = dedent(rest).join("\n").trimEnd();
  const text = first.startsWith(">") ? block.replace(/\n(\n*)/g, (_, more) => more || " ") : block;
  return first.includes("-") ? text : `${text}\n`;
}

/** @type {(written: string) => unknown} */
function parseScalar(written) {
  const quoted = /^\s*(?:("(?:[^"\\]|\\.)*")|'((?:[^']|'')*)')/.exec(written);
  if (quoted) return quoted[1] ? JSON.parse(quoted[1]) : quoted[2]?.replaceAll("''", "'");
  const text = written.replace(/\s#.*/, "").trim();
  if (/^(\[.*\]|\{.*\})$/.test(text)) {
    const members = text.slice(1, -1).match(/(?:"[^"]*"|'[^']*'|\[.*?\]|\{.*?\}|[^,])+/g) ?? [];
    const items = members.map((it) => it.trim()).filter(Boolean);
    return text.startsWith("[") ? items.map(parseScalar) : (parseBlock(items) ?? {});
  }
  if (/^(true|false|null)$/i.test(text)) return JSON.parse(text.toLowerCase());
  if (text === "~") return null;
  return /^[+-]?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}
