// Draws messages as a phone would show them.
import type { Message } from "../support/telegram/index.ts";

const TAGS: Record<string, string> = {
  bold: "b",
  italic: "i",
  strikethrough: "s",
  code: "code",
  pre: "pre",
  blockquote: "blockquote",
  text_link: "a",
};

const STYLE = `
  body { margin: 0; display: flex; gap: 20px; align-items: stretch; background: white; font: 15px/1.3 "Liberation Sans", sans-serif; }
  main { width: 360px; padding: 10px; display: flex; flex-direction: column; gap: 6px; background: #d6e4d0; border-radius: 14px; }
  section { max-width: 310px; align-self: flex-start; } section.user { align-self: flex-end; }
  .bubble { background: white; border-radius: 12px; padding: 7px 10px; white-space: pre-wrap; overflow-wrap: anywhere; }
  .user .bubble { background: #e3fcc9; }
  img { display: block; width: 100%; border-radius: 8px; margin-bottom: 5px; }
  code, pre { font: 13px "Liberation Mono", monospace; color: #2a5d8f; } a { color: #2481cc; }
  pre, blockquote { display: inline-block; box-sizing: border-box; width: 100%; margin: 0; padding: 4px 8px; background: #eef4fa; border-left: 3px solid #5a9fd6; border-radius: 4px; white-space: pre-wrap; }
  nav { display: flex; gap: 3px; margin-top: 3px; }
  nav span { flex: 1; padding: 7px 3px; text-align: center; color: white; background: #0004; border-radius: 8px; font-size: 14px; }
  small { font-size: 16px; }`;

const escape = (text: string) => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);

function words({ text, entities }: Message) {
  const known = entities.filter(({ type }) => TAGS[type]);
  return Array.from({ length: text.length + 1 }, (_, at) => {
    const closing = known.filter((it) => it.offset + it.length === at).map((it) => `</${TAGS[it.type]}>`);
    const opening = known.filter((it) => it.offset === at).map((it) => `<${TAGS[it.type]}>`);
    return [...closing.reverse(), ...opening, escape(text[at] ?? "")].join("");
  }).join("");
}

function bubble(message: Message) {
  const { file, keyboard, reaction, fromBot } = message;
  const attached =
    file?.kind === "photo"
      ? `<img src="data:image/png;base64,${file.bytes.toString("base64")}">`
      : file
        ? `📎 ${escape(file.name)}\n`
        : "";
  const rows = keyboard.map((row) => `<nav>${row.map(({ text }) => `<span>${escape(text)}</span>`).join("")}</nav>`);
  const mark = reaction ? `\n<small>${reaction}</small>` : "";
  return `<section class="${fromBot ? "bot" : "user"}"><div class="bubble">${attached}${words(message)}${mark}</div>${rows.join("")}</section>`;
}

export const screenOf = (messages: Message[]) => `<main>${messages.map(bubble).join("")}</main>`;
export const pageOf = (screens: string[]) =>
  `<!doctype html><meta charset="utf-8"><style>${STYLE}</style>${screens.join("")}`;
