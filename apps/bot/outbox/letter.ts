import * as z from "zod";
import { FileKind, VideoFacts } from "../../shared/protocol.ts";
import { Entity } from "../text/rich.ts";

/** `beside` puts it in the row of the one before. Its data may be of any length. */
export const Button = z.object({ label: z.string(), data: z.string(), beside: z.boolean().optional() });
export type Button = z.infer<typeof Button>;

/** About what a phone shows of a button. */
export const LABEL_CHARS = 36;

const words = { text: z.string(), entities: z.array(Entity).optional() };
/** The key that a message was sent with, or its number. */
const Key = z.union([z.string(), z.number()]);

const Content = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("text"),
    ...words,
    silent: z.boolean().optional(),
    replyTo: z.number().optional(),
    buttons: z.array(Button).optional(),
    /** A name by which a later letter finds the message. */
    key: z.string().optional(),
    /** It gives way to other messages, as an edit does. */
    isProgress: z.boolean().optional(),
  }),
  z.object({
    type: z.literal("file"),
    ...words,
    /** In the spool, or a text that is too long for messages. */
    source: z.union([z.object({ path: z.string() }), z.object({ text: z.string() })]),
    name: z.string(),
    kind: FileKind,
    video: VideoFacts.optional(),
    silent: z.boolean().optional(),
  }),
  z.object({ type: z.literal("react"), message: z.number(), emoji: z.enum(["👀", "✍", "👌"]) }),
  /** Without `text` the words stay. Without `buttons` the message is closed, and its key no longer reaches it. */
  z.object({
    type: z.literal("edit"),
    key: Key,
    text: z.string().optional(),
    entities: words.entities,
    /** Replaces the last line alone. */
    footer: z.string().optional(),
    buttons: z.array(Button).optional(),
  }),
  /** Where Telegram no longer lets it be deleted, it is left with these last words. */
  z.object({ type: z.literal("remove"), key: Key, lastWords: z.string() }),
  /** Opens a topic for the letter's session, or renames the one that it has. */
  z.object({ type: z.literal("topic"), name: z.string(), opens: z.boolean() }),
]);
export type Content = z.infer<typeof Content>;
export type ContentOf<Type extends Content["type"]> = Extract<Content, { type: Type }>;

/** What a message shows, to be sent or to be edited in. */
export type View = Pick<ContentOf<"text">, "text" | "entities" | "buttons">;

/** What a reply to a message is about. */
export const Subject = z.object({ session: z.string(), question: z.string().optional() });
export type Subject = z.infer<typeof Subject>;

/** A chat, and a topic in it. Without a topic, a session's letter goes where that session is. */
export const Place = z.object({ chat: z.number(), topic: z.number().optional() });
export type Place = z.infer<typeof Place>;

/** One call to Telegram that is still to be made. */
export const Letter = Place.extend({ id: z.number(), subject: Subject.optional(), content: Content });
export type Letter = z.infer<typeof Letter>;

export const spooled = ({ content }: Letter) =>
  content.type === "file" && "path" in content.source ? content.source.path : null;
