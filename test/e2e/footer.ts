import type { Message } from "../support/telegram/index.ts";

export const idOf = (message: Message) => /\[([a-z0-9-]+)\][^\n]*$/.exec(message.text)![1]!;
export const footerOf = (message: Message) => message.text.split("\n").at(-1)!;
