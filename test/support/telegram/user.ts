import { randomUUID } from "node:crypto";
import { type Account, Chat, type Message } from "./chat.ts";
import type { ChatFile } from "./files.ts";
import type { Params } from "./params.ts";
import type { State } from "./state.ts";

/** `chat` is a group's negative id. Without it, a message goes where `replyTo` is, or to the private chat. */
type Where = { replyTo?: Message; chat?: number | { id: number } };
type FileOptions = Where & { caption?: string; mime?: string; fields?: Params };
type Pattern = string | RegExp | ((message: Message) => unknown);

/** A person with a Telegram client, who has opened a private chat with the bot. */
export class User {
  id: number;
  #account: Account;
  #state: State;
  #seen = new Set<Message>();

  constructor(state: State, id: number) {
    this.id = id;
    this.#account = { id, is_bot: false, first_name: "User" };
    this.#state = state;
    this.#chat();
  }

  get messages() {
    return this.#chat().messages;
  }

  say(text: string, where: Where = {}) {
    return this.#post(typed(text), where);
  }

  sendPhoto(bytes: Uint8Array, options: FileOptions = {}) {
    return this.#postFile({ kind: "photo", name: "photo.jpg", bytes: Buffer.from(bytes) }, options);
  }

  sendDocument(name: string, bytes: Uint8Array | string, options: FileOptions = {}) {
    return this.#postFile({ kind: "document", name, bytes: Buffer.from(bytes) }, options);
  }

  /** Sends any other kind of message, given as fields of the Bot API's Message. */
  send(fields: Params, where: Where = {}) {
    return this.#post({ ...typed(fields.text), fields }, where);
  }

  /** Taps a button by its whole label or a pattern, and resolves to the bot's answer to the tap. */
  async tap(message: Message, label: string | RegExp, { timeoutMs }: { timeoutMs?: number } = {}) {
    const button = message.everyButton.find(({ text }) =>
      label instanceof RegExp ? has(text, label) : text === label,
    );
    if (!button?.callback_data) throw new Error(`No button ${label} on ${String(message)}`);
    const { taps, updates, changes } = this.#state;
    const id = randomUUID();
    taps.set(id, {});
    updates.push("callback_query", {
      id,
      from: this.#account,
      message: message.toWire(),
      chat_instance: String(message.chat.id),
      data: button.callback_data,
    });
    const explain = () => `an answer to the tap on ${label}. The chat:\n${this.transcript(message.chat)}`;
    return changes.wait(() => taps.get(id)?.answer, explain, timeoutMs);
  }

  /** The earliest matching message from the bot that no earlier `sees` has returned. */
  sees(pattern: Pattern, { timeoutMs, chat }: { timeoutMs?: number; chat?: Where["chat"] } = {}) {
    const matches = typeof pattern === "function" ? pattern : ({ text }: Message) => has(text, pattern);
    const take = () => {
      const message = this.#chat(chat).messages.find((it) => it.fromBot && !this.#seen.has(it) && matches(it));
      if (message) this.#seen.add(message);
      return message;
    };
    const explain = () => `the bot to say ${String(pattern)}. The chat:\n${this.transcript(chat)}`;
    return this.#state.changes.wait(take, explain, timeoutMs);
  }

  transcript(chat?: Where["chat"]) {
    return this.#chat(chat).messages.join("\n");
  }

  #postFile(file: ChatFile, { caption, mime = "application/octet-stream", fields, ...where }: FileOptions) {
    return this.#post(
      { ...typed(caption), file, fields: { ...this.#state.files.store(file, mime), ...fields } },
      where,
    );
  }

  #post(content: Parameters<Chat["add"]>[1], { replyTo, chat = replyTo?.chat }: Where) {
    const message = this.#chat(chat).add(this.#account, { ...content, replyTo });
    this.#state.updates.push("message", message.toWire());
    this.#state.changes.notify();
    return message;
  }

  #chat(chat: Where["chat"] = this.id) {
    const id = typeof chat === "number" ? chat : chat.id;
    const found = this.#state.chats.get(id) ?? new Chat(id);
    this.#state.chats.set(id, found);
    return found;
  }
}

const has = (text: string, part: string | RegExp) =>
  typeof part === "string" ? text.includes(part) : text.search(part) !== -1;

/** Telegram trims what a user types and marks commands anywhere in it. A path such as /usr/bin is no command. */
function typed(input = "") {
  const text = input.trim();
  const commands = text.matchAll(/(?<![\p{L}\p{N}_/<>])\/\w{1,64}(@\w{3,32})?(?![\p{L}\p{N}_/<>])/gu);
  const entities = Array.from(commands, (it) => ({ type: "bot_command", offset: it.index, length: it[0].length }));
  return { text, entities };
}
