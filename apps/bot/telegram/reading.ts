// What the sender of one or several messages meant by them.
import type { Message, MessageEntity, MessageOrigin } from "grammy/types";
import type { Said } from "../chat/exchange.ts";
import { TEXT_CHARS } from "../text/split.ts";
import { flatten, leavesOf, quoted } from "./flatten.ts";

export type Attachment = Said["files"][number] & { bytes?: number };

/** A reply in a group has a thread too, which is no topic. */
export const topicOf = (message: Pick<Message, "is_topic_message" | "message_thread_id" | "message_id">) =>
  message.is_topic_message ? message.message_thread_id : undefined;

/** A client takes these out of what was typed, as out of `__init__.py` and `a || b || c`. */
const MARKS: Partial<Record<MessageEntity["type"], string>> = {
  code: "`",
  bold: "**",
  italic: "__",
  strikethrough: "~~",
  spoiler: "||",
};

function marksOf(entity: MessageEntity): [before: string, after: string] {
  if (entity.type === "text_link") return ["", ` (${entity.url})`];
  if (entity.type === "pre") return [`\`\`\`${entity.language ?? ""}\n`, "\n```"];
  return [MARKS[entity.type] ?? "", MARKS[entity.type] ?? ""];
}

export function textOf({ text, caption, entities, caption_entities, rich_message }: Message): string {
  const plain = text ?? caption ?? flatten(rich_message?.blocks ?? []);
  const marks = (entities ?? caption_entities ?? []).flatMap((entity) => {
    const [before, after] = entity.offset === 0 && plain.startsWith("/") ? ["", ""] : marksOf(entity);
    return [
      { at: entity.offset, mark: before },
      { at: entity.offset + entity.length, mark: after },
    ];
  });
  return marks
    .sort((a, b) => a.at - b.at)
    .reduceRight((all, { at, mark }) => all.slice(0, at) + mark + all.slice(at), plain);
}

/** Things that have no text or file, in words. */
function describe({ sticker, venue, location, contact, poll, dice }: Message): string {
  if (sticker) return sticker.emoji ? `${sticker.emoji} (a sticker)` : "";
  if (location)
    return [venue?.title, venue?.address, `Location: ${location.latitude}, ${location.longitude}`]
      .filter(Boolean)
      .join("\n");
  if (contact)
    return `Contact: ${[contact.first_name, contact.last_name, contact.phone_number].filter(Boolean).join(" ")}`;
  if (poll) return [`Poll: ${poll.question}`, ...poll.options.map(({ text }) => `- ${text}`)].join("\n");
  return dice ? `${dice.emoji} ${dice.value}` : "";
}

type Holder = Pick<Message, "photo" | "document" | "video" | "animation" | "audio" | "video_note">;

function fileIn({ photo, document, video, animation, audio, video_note }: Holder, id: number): Attachment[] {
  const kinds = [
    [photo?.at(-1), "photo", ".jpg"],
    [video ?? animation ?? video_note, "video", ".mp4"],
    [audio, "audio", audio?.mime_type === "audio/mpeg" ? ".mp3" : ""],
    [document, "file", ""],
  ] as const;
  const [file, kind, ending] = kinds.find(([found]) => found) ?? [];
  if (!file) return [];
  return [
    {
      ref: file.file_id,
      name: ("file_name" in file && file.file_name) || `${kind}-${id}${ending}`,
      bytes: file.file_size,
    },
  ];
}

export function filesOf(message: Message): Attachment[] {
  const inBlocks = leavesOf(message.rich_message?.blocks ?? []).flatMap((block) =>
    "photo" in block || "document" in block || "video" in block || "audio" in block || "animation" in block
      ? block
      : [],
  );
  return [message, ...inBlocks].flatMap((holder) => fileIn(holder, message.message_id));
}

function senderOf(origin: MessageOrigin): string {
  switch (origin.type) {
    case "user":
      return [origin.sender_user.first_name, origin.sender_user.last_name].filter(Boolean).join(" ");
    case "hidden_user":
      return origin.sender_user_name;
    case "chat":
      return origin.sender_chat.title ?? "a chat";
    case "channel":
      return origin.chat.title;
  }
}

/** A client cuts a long text at white space, which is then lost, or else at the very limit. */
function textsOf(parts: Message[]): string {
  return parts.reduce((all, part, at) => {
    const words = textOf(part) || describe(part);
    const gap = parts[at - 1]?.text?.length === TEXT_CHARS ? "" : "\n";
    return all && words ? all + gap + words : all + words;
  }, "");
}

/** `parts` are an album, a text that was cut, forwards, or one message. `heard` is the text of a voice note. */
export function read(parts: [Message, ...Message[]], heard?: string): Omit<Said, "repliesTo"> {
  const [{ message_id: id, forward_origin: origin, quote }] = parts;
  const words = [heard, textsOf(parts)].filter(Boolean).join("\n\n");
  const files = parts.flatMap(filesOf).map(({ ref, name }) => ({ ref, name }));
  const forwards = parts.flatMap((part, at) => {
    const [sender, earlier] = [part, parts[at - 1]].map((it) => it?.forward_origin && senderOf(it.forward_origin));
    const said = parts.length === 1 ? words : textsOf([part]);
    return sender === undefined ? [] : [sender !== earlier && `Forwarded from ${sender}:`, said && quoted(said)];
  });
  const material = [quote && quoted(quote.text), (words || files.length > 0) && forwards.filter(Boolean).join("\n")];
  return {
    id,
    ids: parts.map(({ message_id }) => message_id),
    text: origin ? "" : words,
    material: material.filter(Boolean).join("\n\n"),
    isForward: origin !== undefined,
    files,
  };
}

const UNUSABLE = [
  "sticker",
  "story",
  "game",
  "checklist",
  "paid_media",
  "live_photo",
  "invoice",
  "giveaway",
  "rich_message",
] as const;

/** Whether a person sent it, rather than Telegram noting a pin, a new member or the like. */
export function isSent(message: Message): boolean {
  return (
    Boolean(textOf(message) || describe(message) || message.voice) ||
    filesOf(message).length > 0 ||
    UNUSABLE.some((kind) => message[kind])
  );
}
