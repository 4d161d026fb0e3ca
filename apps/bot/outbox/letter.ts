import { z } from "zod";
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
    /** A name by which a later `close` finds the message. */
    key: z.string().optional(),
  }),
  z.object({ type: z.literal("file"), path: z.string(), name: z.string(), kind: FileKind, caption: z.string() }),
  z.object({ type: z.literal("seen"), message: z.number() }),
  /** Takes a message's buttons away, and puts `outcome` in place of its last line. */
  z.object({ type: z.literal("close"), key: z.string(), outcome: z.string() }),
]);
export type Content = z.infer<typeof Content>;

/** What a reply to a message is about. */
export const Subject = z.object({ session: z.string(), question: z.string().optional() });
export type Subject = z.infer<typeof Subject>;

/** One call to Telegram that is still to be made. */
export const Letter = z.object({ id: z.number(), chat: z.number(), subject: Subject.optional(), content: Content });
export type Letter = z.infer<typeof Letter>;
