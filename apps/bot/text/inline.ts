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

function renderLink(token: Token, label: Rich, isInLink: boolean): Rich {
  const [address = "", title] = [token.attrGet("href") ?? token.attrGet("src"), token.attrGet("title")].map((it) =>
    String(it ?? ""),
  );
  const url = isInLink ? null : publicUrl(address);
  const words = label.text.trim() ? label : inert(address);
  const asides = [!url && words.text !== address && address, title].filter(Boolean);
  return join([url ? link(words, url) : words, asides.length > 0 && inert(` (${asides.join(", ")})`)]);
}

/** As in `__init__.py`, `2*3*4` and a glob. */
function isLiteral({ markup }: Token, before: Node | undefined, after: Node | undefined): boolean {
  const textOf = (node?: Node) => (node?.token.type === "text" ? node.token.content : "");
  return markup === "__" || /[a-z\d/]/i.test(textOf(before).slice(-1)) || /^([a-z\d/]|\.[a-z])/i.test(textOf(after));
}

function render(all: Node[], isInLink: boolean, isInLiteral = false): Rich {
  const nodes = all.filter(({ token }) => token.type !== "text" || token.content);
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
        case "text_special":
          return /[*_`[\]#|~<>]/.test(token.content) ? token.content : token.markup;
        case "link_open":
          if (token.markup === "linkify") return rich(children[0]?.token.content ?? "");
          return renderLink(token, render(children, true), isInLink);
        case "image":
          return renderLink(token, render(nest(token.children ?? []), true), isInLink);
        default:
          return inert(token.content);
      }
    }),
  );
}

export const renderInline = (token: Token): Rich => render(nest(token.children ?? []), false);
