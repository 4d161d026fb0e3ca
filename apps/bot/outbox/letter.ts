import * as z from "zod";
import { FileKind } from "../../shared/protocol.ts";

export const Button = z.object({ label: z.string(), data: z.string() });
export type Button = z.infer<typeof Button>;

const Content = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("text"),
    text: z.string(),
    silent: z.boolean().optional(),
    replyTo: z.number().optional(),
    buttons: z.array(Button).optional(),
    /** A name by which a later `edit` finds the message. */
    key: z.string().optional(),
  }),
  z.object({ type: z.literal("file"), path: z.string(), name: z.string(), kind: FileKind, caption: z.string() }),
  z.object({ type: z.literal("seen"), message: z.number() }),
  /** Without `text` the words stay. Without `buttons` the message is closed, and no later edit reaches it. */
  z.object({
    type: z.literal("edit"),
    key: z.string(),
    text: z.string().optional(),
    /** Replaces the last line alone. */
    footer: z.string().optional(),
    buttons: z.array(Button).optional(),
  }),
]);
export type Content = z.infer<typeof Content>;

/** What a reply to a message is about. */
export const Subject = z.object({ session: z.string(), question: z.string().optional() });
export type Subject = z.infer<typeof Subject>;

/** One call to Telegram that is still to be made. */
export const Letter = z.object({ id: z.number(), chat: z.number(), subject: Subject.optional(), content: Content });
export type Letter = z.infer<typeof Letter>;
