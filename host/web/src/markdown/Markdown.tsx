// Markdown becomes elements token by token, and never passes through HTML. The newlines between
// blocks are part of the rendered text that anchors count in.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { CodeBlock } from "./CodeBlock";

/** Past these, text is shown as it is: parsing it could stall the page. */
const LONGEST = 256 * 1024;
const DEEPEST = 32;

export function Markdown({ text }: { text: string }) {
  const tokens = useMemo(() => parse(text), [text]);
  if (!tokens) return <div class="plain">{text}</div>;
  const definitions = Object.keys(tokens.links).length;
  return (
    <div class="markdown">
      {tokens.map((token, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a text only grows at its end
        <Block key={`${index}:${definitions}`} token={token} />
      ))}
    </div>
  );
}

/** Gives the text that `Markdown` shows, without drawing it. */
export function renderedText(text: string) {
  const tokens = parse(text);
  return tokens ? textOf(tokens.map((token) => draw(token as MarkedToken, 0))) : text;
}

function textOf(drawn: ComponentChildren): string {
  if (!drawn || typeof drawn === "string") return `${drawn || ""}`;
  if (Array.isArray(drawn)) return drawn.map(textOf).join("");
  const { props } = drawn as VNode<{ code?: string }>;
  return props.code ?? textOf(props.children);
}

function parse(text: string) {
  try {
    return text.length > LONGEST ? null : Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // Deep nesting overflows the lexer's stack.
    return null;
  }
}

/** While an answer streams, only its last block is drawn again. */
function Block({ token }: { token: Token }) {
  // biome-ignore lint/correctness/useExhaustiveDependencies: equal source makes an equal token
  return useMemo(() => <>{draw(token as MarkedToken, 0)}</>, [token.raw]);
}

const line = (element: ComponentChildren) => [element, "\n"];

function draw(token: MarkedToken, depth: number): ComponentChildren {
  if (depth > DEEPEST) return token.raw;
  const inner = (tokens: Token[]) => tokens.map((it) => draw(it as MarkedToken, depth + 1));
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return line(<p>{inner(token.tokens)}</p>);
    case "heading":
      // The page's own title is the only first-level heading.
      return line(h(`h${Math.min(token.depth + 1, 6)}`, null, inner(token.tokens)));
    case "blockquote":
      return line(<blockquote>{inner(token.tokens)}</blockquote>);
    case "code":
      return line(<CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />);
    case "hr":
      return <hr />;
    case "list": {
      const items = token.items.map((item) => line(h("li", null, inner(item.tokens))));
      const start = token.ordered ? Number(token.start) : undefined;
      return ["\n", h(token.ordered ? "ol" : "ul", { start }, items)];
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return table(token, inner);
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, inner(token.tokens));
    case "codespan":
      return <code>{token.text}</code>;
    case "br":
      return line(<br />);
    case "link":
      return token.autolink
        ? link(token.href, token.text)
        : link(decodeEntities(token.href), inner(token.tokens));
    case "image":
      // Loading it would tell its server whatever the model put in the address.
      return link(token.href, token.text || token.href);
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? inner(token.tokens) : decodeEntities(token.text);
    case "html":
      return token.block ? line(<p class="plain">{token.raw.trimEnd()}</p>) : token.raw;
    default:
      return token.raw;
  }
}

function table({ header, rows }: Tokens.Table, inner: (tokens: Token[]) => ComponentChildren) {
  const cell = ({ header, align, tokens }: Tokens.TableCell) =>
    h(header ? "th" : "td", { "data-align": align }, line(inner(tokens)));
  const row = (cells: Tokens.TableCell[]) => <tr>{cells.map(cell)}</tr>;
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>{row(header)}</thead>
        <tbody>{rows.map(row)}</tbody>
      </table>
    </div>
  );
}

function link(href: string, children: ComponentChildren) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

const decoder = document.createElement("textarea");

function decodeEntities(text: string) {
  return text.replace(/&#?\w+;/g, (entity) => {
    decoder.innerHTML = entity;
    return decoder.value;
  });
}
