// A message that came as blocks, with no text of its own.
import type { RichBlock, RichText } from "grammy/types";

function wordsOf(text: RichText | undefined): string {
  if (!text || typeof text === "string") return text ?? "";
  if (Array.isArray(text)) return text.map(wordsOf).join("");
  if ("alternative_text" in text) return text.alternative_text;
  if ("expression" in text) return text.expression;
  const words = "text" in text ? wordsOf(text.text) : "";
  if (text.type === "code") return `\`${words}\``;
  return text.type === "url" && text.url !== words ? `${words} (${text.url})` : words;
}

export const quoted = (text: string) => text.replace(/^/gm, "> ");

/** By what a block has, more than by its type, so that the words of a new type get through. */
function flattenBlock(block: RichBlock): string {
  if (block.type === "pre") return `\`\`\`${block.language ?? ""}\n${wordsOf(block.text)}\n\`\`\``;
  if (block.type === "heading") return `${"#".repeat(block.size)} ${wordsOf(block.text)}`;
  if (block.type === "list") {
    const items = block.items.map(({ label, has_checkbox, is_checked, blocks }) => {
      const tick = has_checkbox ? `[${is_checked ? "x" : " "}] ` : "";
      return `${label || "-"} ${tick}${flatten(blocks).replaceAll("\n", "\n  ")}`;
    });
    return items.join("\n");
  }
  const parts = [
    "summary" in block && wordsOf(block.summary),
    "text" in block && wordsOf(block.text),
    "expression" in block && block.expression,
    "cells" in block && block.cells.map((row) => row.map(({ text }) => wordsOf(text)).join(" | ")).join("\n"),
    "blocks" in block && flatten(block.blocks),
    block.type === "table" ? wordsOf(block.caption) : "caption" in block && wordsOf(block.caption?.text),
    "credit" in block && wordsOf(block.credit),
  ];
  const text = parts.filter(Boolean).join("\n");
  return block.type.includes("quote") ? quoted(text) : text;
}

export function flatten(blocks: RichBlock[]): string {
  return blocks.map(flattenBlock).filter(Boolean).join("\n\n");
}

export function leavesOf(blocks: RichBlock[]): RichBlock[] {
  return blocks.flatMap((block) => {
    if (block.type === "list") return leavesOf(block.items.flatMap((item) => item.blocks));
    return "blocks" in block ? leavesOf(block.blocks) : block;
  });
}
