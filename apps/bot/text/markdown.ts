// An agent's Markdown as text with entities. HTML is text, and an image is a link: nothing here is fetched or tapped
// by itself.
import MarkdownIt, { type Token } from "markdown-it";
import { renderInline } from "./inline.ts";
import { inert, join, pre, quote, type Rich, styled } from "./rich.ts";
import { renderTable } from "./table.ts";
import { nest, type Node, TooDeep } from "./tree.ts";

/** The parser fills out a table's short rows, so a little text can make very many cells. */
const MOST_CELLS = 20_000;
const BULLETS = ["•", "◦"];
const TICKS: Record<string, string> = { "[ ] ": "☐", "[x] ": "☑", "[X] ": "☑" };

// The rules that are off would drop or change characters. A bare address is recognised only so that its underscores
// and stars stay, and Telegram makes the link.
const parser = new MarkdownIt({ linkify: true }).disable(["reference", "entity", "autolink", "text_join"]);
parser.core.ruler.disable("linkify");
parser.validateLink = () => true;
parser.normalizeLink = parser.normalizeLinkText = (url) => url;

function renderCode({ info, content }: Token): Rich {
  const label = info.trim();
  const language = /^[\w+#.-]{1,30}(?=\s|$)/.exec(label)?.[0];
  // Whatever else stands on the fence's line is shown above the code.
  return join([language !== label && inert(label), pre(content.trimEnd(), language)], "\n");
}

function renderItem({ token, children }: Node, depth: number, source: string[]): Rich {
  const words = children[0]?.children[0]?.token.children?.[0];
  const tick = words?.type === "text" ? TICKS[words.content.slice(0, 4)] : undefined;
  if (words && tick) words.content = words.content.slice(4);
  const number = token.info && token.info + token.markup;
  const marker = [number, tick].filter(Boolean).join(" ") || BULLETS[depth % BULLETS.length];
  const blocks = children.map((child) => renderBlock(child, depth + 1, source));
  const gap = children[0]?.token.type === "paragraph_open" ? " " : "\n";
  return join([`${"   ".repeat(depth)}${marker}${gap}`, join(blocks, "\n")]);
}

function renderBlock(node: Node, depth: number, source: string[]): Rich {
  const { token, children } = node;
  const inner = (gap: string) =>
    join(
      children.map((child) => renderBlock(child, depth, source)),
      gap,
    );
  switch (token.type) {
    case "inline":
      return renderInline(token);
    case "heading_open":
      return styled("bold", inner(""));
    case "blockquote_open":
      return quote(inner("\n\n"));
    case "bullet_list_open":
    case "ordered_list_open":
      return inner(
        children.some((item) => item.children.some((it) => it.token.type === "paragraph_open" && !it.token.hidden))
          ? "\n\n"
          : "\n",
      );
    case "list_item_open":
      return renderItem(node, depth, source);
    case "fence":
    case "code_block":
      return renderCode(token);
    case "table_open":
      return renderTable(node, source.slice(...(token.map ?? [0, 0])));
    case "hr":
      return inert("———");
    default:
      return inner("");
  }
}

/** Text that would come out as nothing, or is built past reason, is shown as it was written. */
export function renderMarkdown(markdown: string): Rich {
  const source = markdown.toWellFormed().replace(/\r\n?/g, "\n");
  const lines = source.split("\n");
  if (lines.length * lines.reduce((most, line) => Math.max(most, line.split("|").length), 0) > MOST_CELLS)
    return inert(source);
  try {
    const whole = join(
      nest(parser.parse(source, {})).map((node) => renderBlock(node, 0, lines)),
      "\n\n",
    );
    return whole.text.trim() ? whole : inert(source);
  } catch (error) {
    if (error instanceof TooDeep) return inert(source);
    throw error;
  }
}
