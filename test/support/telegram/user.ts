import { randomUUID } from "node:crypto";
import { type Account, Chat, type Message } from "./chat.ts";
import type { ChatFile } from "./files.ts";
import type { Params } from "./params.ts";
import type { State } from "./state.ts";

/** `chat` is a group's negative id. Without it, a message goes where `replyTo` is, or to the private chat. */
type Where = { replyTo?: Message; chat?: number | { id: number }; topic?: number };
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

  named(username: string | undefined) {
    this.#account = { ...this.#account, username };
    return this;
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

  sendFile(kind: ChatFile["kind"], name: string, bytes: Uint8Array, options: FileOptions = {}) {
    return this.#postFile({ kind, name, bytes: Buffer.from(bytes) }, options);
  }

  edit(message: Message, text: string) {
    Object.assign(message, typed(text));
    this.#state.updates.push("edited_message", { ...message.toWire(), edit_date: Math.floor(Date.now() / 1000) });
  }

  /** Makes a group with the bot in it. */
  openGroup(id: number, info: Partial<Chat["info"]> = {}) {
    return Object.assign(this.#chat(id).info, info).id;
  }

  openTopic(chat: number, name: string, more: Params = {}) {
    const opening = this.#chat(chat).openTopic(this.#account, name, more);
    this.#state.updates.push("message", opening.toWire());
    return opening.message_id;
  }

  /** With `isTold` off, the bot finds out only when it next writes there. */
  upgradeGroup(from: number, to: number, { isTold = true } = {}) {
    this.#chat(from).movedTo = this.#chat(to).info.id;
    if (isTold) this.send({ migrate_from_chat_id: from }, { chat: to });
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
    return this.tapData(message, button.callback_data, { timeoutMs });
  }

  /** A client can send any data for any message that it sees. */
  async tapData(message: Message, data: string, { timeoutMs }: { timeoutMs?: number } = {}) {
    const { taps, updates, changes } = this.#state;
    const id = randomUUID();
    taps.set(id, {});
    updates.push("callback_query", {
      id,
      from: this.#account,
      message: message.toWire(),
      chat_instance: String(message.chat.id),
      data,
    });
    const explain = () => `an answer to the tap on ${data}. The chat:\n${this.transcript(message.chat)}`;
    return changes.wait(() => taps.get(id)?.answer, explain, timeoutMs);
  }

  /** The earliest matching message from the bot that no earlier `sees` has returned. Words that appear in a
   * silent message as it is edited catch nobody's eye. */
  sees(pattern: Pattern, { timeoutMs, chat }: { timeoutMs?: number; chat?: Where["chat"] } = {}) {
    const matches =
      typeof pattern === "function"
        ? pattern
        : (it: Message) => has(it.text, pattern) && !(it.silent && it.versions.length > 0);
    const take = () => {
      const message = this.#chat(chat).messages.find((it) => it.fromBot && !this.#seen.has(it) && matches(it));
      if (message) this.#seen.add(message);
      return message;
    };
    const explain = () => `the bot to say ${String(pattern)}. The chat:\n${this.transcript(chat)}`;
    return this.#state.changes.wait(take, explain, timeoutMs);
  }

  /** As `sees`, and leaves the message for a later `sees`. */
  async glimpses(...args: Parameters<User["sees"]>) {
    const message = await this.sees(...args);
    this.#seen.delete(message);
    return message;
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

  #post(content: Parameters<Chat["add"]>[1], { replyTo, chat = replyTo?.chat, topic = replyTo?.topic }: Where) {
    const place = this.#chat(chat);
    if (topic && place.info.is_forum) replyTo ??= place.topics.get(topic)?.opening;
    const message = place.add(this.#account, { ...content, replyTo, topic });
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
