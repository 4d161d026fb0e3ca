import type { ChatFile } from "./files.ts";
import type { Button } from "./keyboard.ts";
import type { Params } from "./params.ts";
import type { Entity } from "./text.ts";

export type Account = { id: number; is_bot: boolean; first_name: string; username?: string };

type Content = {
  text?: string;
  entities?: Entity[];
  keyboard?: Button[][];
  silent?: boolean;
  replyTo?: Message;
  topic?: number;
  file?: ChatFile;
  /** Further fields of the Bot API's Message, such as `photo` or `sticker`. */
  fields?: Params;
};

/** A message as it stands now: edits and reactions change the object that a test already holds. */
export class Message {
  message_id: number;
  chat: Chat["info"];
  from: Account;
  /** The text, or a file's caption. */
  text: string;
  entities: Entity[];
  keyboard: Button[][] = [];
  /** Every button that it ever had, the newest first: a stale client can still tap them. */
  everyButton: Button[] = [];
  silent: boolean;
  replyTo?: Message;
  topic?: number;
  file?: ChatFile;
  fields: Params;
  reaction?: string;
  deleted = false;
  /** What it said before each edit. */
  versions: string[] = [];
  date = Math.floor(Date.now() / 1000);
  at = performance.now();

  constructor(id: number, chat: Chat["info"], from: Account, content: Content) {
    this.message_id = id;
    this.chat = chat;
    this.from = from;
    this.text = content.text ?? "";
    this.entities = content.entities ?? [];
    this.silent = content.silent ?? false;
    this.replyTo = content.replyTo;
    this.topic = content.topic;
    this.file = content.file;
    this.fields = content.fields ?? {};
    this.setKeyboard(content.keyboard ?? []);
  }

  get fromBot() {
    return this.from.is_bot;
  }

  get caption() {
    return (this.file && this.text) || undefined;
  }

  get buttons() {
    return this.keyboard.flat().map((button) => button.text);
  }

  /** The text under each entity of this type. */
  marked(type: string) {
    return this.entities
      .filter((it) => it.type === type)
      .map((it) => this.text.slice(it.offset, it.offset + it.length));
  }

  get reply_to_message() {
    return this.replyTo;
  }

  setKeyboard(keyboard: Button[][]) {
    this.keyboard = keyboard;
    this.everyButton.unshift(...keyboard.flat());
  }

  /** As the Bot API shows it. A quoted message does not carry its own quote. */
  toWire({ quoted = false } = {}): Params {
    const { message_id, from, chat, date, text, entities, keyboard, replyTo } = this;
    return {
      message_id,
      from,
      chat,
      date,
      ...(text && { [this.file ? "caption" : "text"]: text }),
      ...(entities.length > 0 && { [this.file ? "caption_entities" : "entities"]: entities }),
      ...(keyboard.length > 0 && { reply_markup: { inline_keyboard: keyboard } }),
      ...(replyTo && !quoted && { reply_to_message: replyTo.toWire({ quoted: true }) }),
      ...(this.topic && { message_thread_id: this.topic, is_topic_message: true }),
      ...this.fields,
    };
  }

  toString() {
    const notes = [
      this.topic && `topic ${this.topic}`,
      this.replyTo && `re #${this.replyTo.message_id}`,
      this.file && `${this.file.kind} ${this.file.name}, ${this.file.bytes.length} bytes`,
      this.reaction,
    ].flatMap((note) => (note ? [` (${note})`] : []));
    const lines = [...this.text.split("\n"), ...this.keyboard.map((row) => row.map((it) => `[${it.text}]`).join(" "))];
    return `#${this.message_id} ${this.fromBot ? "bot" : "user"}${notes.join("")}: ${lines.join("\n    ")}`;
  }
}

export class Chat {
  info: { id: number; type: string; first_name?: string; title?: string; is_forum?: true };
  messages: Message[] = [];
  /** By the number of the message that opened each. */
  topics = new Map<number, { name: string; opening: Message; isClosed?: boolean }>();
  /** The supergroup that this group has become. */
  movedTo?: number;
  isBlocked = false;
  #nextId = 1;

  /** As in Telegram, a negative id is a group's. */
  constructor(id: number) {
    this.info = id > 0 ? { id, type: "private", first_name: "User" } : { id, type: "supergroup", title: "Group" };
  }

  add(from: Account, content: Content) {
    const message = new Message(this.#nextId++, this.info, from, content);
    this.messages.push(message);
    return message;
  }

  openTopic(from: Account, name: string, more: Params = {}) {
    const opening = this.add(from, { fields: { forum_topic_created: { name, icon_color: 0, ...more } } });
    opening.topic = opening.message_id;
    this.topics.set(opening.topic, { name, opening });
    return opening;
  }

  find(messageId: unknown) {
    return this.messages.find((message) => message.message_id === Number(messageId));
  }

  remove(message: Message) {
    message.deleted = true;
    this.messages.splice(this.messages.indexOf(message), 1);
  }
}
