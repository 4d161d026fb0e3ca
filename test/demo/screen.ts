import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { styleText } from "node:util";
import type { Message } from "../support/telegram/index.ts";

/** One folder, by its path in the chat's container and on the user's machine. */
export type Folder = { inside: string; outside: string };

// An agent's text must not be able to drive the terminal.
const printable = (text: string) => text.replace(/[^\P{Cc}\n\t]/gu, "");

function newLines(text: string, before?: string) {
  const old = new Set(before?.split("\n"));
  return text
    .split("\n")
    .filter((line) => !old.has(line))
    .join("\n");
}

/** Prints each of the bot's messages once. Of an edit, it prints the lines that changed. */
export class Screen {
  #shown = new Map<Message, string>();
  #folder: Folder;
  #print: (text: string) => void;

  constructor(folder: Folder, print: (text: string) => void) {
    this.#folder = folder;
    this.#print = print;
  }

  show(messages: Message[]) {
    for (const message of messages) {
      if (!message.fromBot || this.#shown.get(message) === message.text) continue;
      const lines = [
        newLines(message.text, this.#shown.get(message)),
        message.file && `Saved the ${message.file.kind}: ${this.#save(message)}`,
        message.buttons.map((label, index) => `[${index + 1}] ${label}`).join("   "),
      ];
      this.#shown.set(message, message.text);
      const body = printable(lines.filter(Boolean).join("\n")).replaceAll("\n", "\n       ");
      this.#print(`${styleText("cyan", "berth>")} ${body}\n`);
    }
  }

  #save({ message_id, file }: Message) {
    const name = `${message_id}-${printable(basename(file.name))}`;
    writeFileSync(`${this.#folder.inside}/${name}`, file.bytes);
    return `${this.#folder.outside}/${name}`;
  }
}
