// The Markdown inside a line. A coding agent's stars, underscores and backslashes are often not Markdown at all.
import type { Token } from "markdown-it";
import { code, inert, join, link, rich, type Rich, styled } from "./rich.ts";
import { nest, type Node } from "./tree.ts";

const STYLES: Record<string, "bold" | "italic" | "strikethrough"> = {
  strong_open: "bold",
  em_open: "italic",
  s_open: "strikethrough",
};
const MOST_URL_CHARS = 2000;

/** An address that a phone can open and Telegram takes: not a path, localhost, an IP address or another scheme. */
function publicUrl(address: string): string | null {
  const url = URL.parse(address);
  const isWeb = url && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  return isWeb && /^([a-z\d][\w-]*\.)+[a-z][a-z\d-]+$/.test(url.hostname) && url.href.length <= MOST_URL_CHARS
    ? url.href
    : null;
}

/** After a word, as in `handlers[name](request)`, it is code and no link. */
function renderLink(token: Token, label: Rich, isInLink: boolean, before: string): Rich {
  const [address = "", title] = [token.attrGet("href") ?? token.attrGet("src"), token.attrGet("title")].map((it) =>
    String(it ?? ""),
  );
  const url = isInLink ? null : publicUrl(address);
  if (!url && (!address || /[\w/)\]]$/.test(before)))
    return join([token.type === "image" ? "![" : "[", label, inert(`](${address}${title ? ` "${title}"` : ""})`)]);
  const words = label.text.trim() ? label : inert(address);
  const asides = [!url && words.text !== address && address, title].filter(Boolean);
  return join([url ? link(words, url) : words, asides.length > 0 && inert(` (${asides.join(", ")})`)]);
}

const textOf = (node?: Node) => (node?.token.type === "text" ? node.token.content : "");

/** Joins runs of text. A backslash escapes only what Markdown would act on, and nothing in a Windows path. */
function joinTexts(all: Node[]): Node[] {
  const nodes: Node[] = [];
  for (const node of all) {
    const { token } = node;
    const last = nodes.at(-1);
    if (token.type === "text_special") {
      const isEscape = /[*_`[\]#|~<>]/.test(token.content) && !/(\\\S*|\b[A-Z]:)$/.test(textOf(last).slice(-200));
      Object.assign(token, { type: "text", content: isEscape ? token.content : token.markup });
    }
    if (token.type === "text" && last?.token.type === "text") last.token.content += token.content;
    else if (token.type !== "text" || token.content) nodes.push(node);
  }
  return nodes;
}

/** As in `__init__.py`, `2*3*4` and a glob. */
function isLiteral({ markup }: Token, before: Node | undefined, after: Node | undefined): boolean {
  return markup === "__" || /[a-z\d/]/i.test(textOf(before).slice(-1)) || /^([a-z\d/]|\.[a-z])/i.test(textOf(after));
}

function render(all: Node[], isInLink: boolean, isInLiteral = false): Rich {
  const nodes = joinTexts(all);
  return join(
    nodes.map(({ token, children }, index) => {
      const style = STYLES[token.type];
      if (style) {
        const asWritten = (isInLiteral && nodes.length === 1) || isLiteral(token, nodes[index - 1], nodes[index + 1]);
        const inner = render(children, isInLink, asWritten);
        return asWritten ? join([token.markup, inner, token.markup]) : styled(style, inner);
      }
      switch (token.type) {
        case "code_inline":
          return code(token.content);
        case "softbreak":
        case "hardbreak":
          return "\n";
        case "link_open":
          if (token.markup === "linkify") return rich(children[0]?.token.content ?? "");
          return renderLink(token, render(children, true), isInLink, textOf(nodes[index - 1]).slice(-1));
        case "image":
          return renderLink(
            token,
            render(nest(token.children ?? []), true),
            isInLink,
            textOf(nodes[index - 1]).slice(-1),
          );
        default:
          return inert(token.content);
      }
    }),
  );
}

export const renderInline = (token: Token): Rich => render(nest(token.children ?? []), false);
