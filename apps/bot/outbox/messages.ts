// What Berth remembers of the messages in a chat. Another bot numbers its messages anew, so the keys name the bot.
import type { Redis } from "ioredis";
import * as z from "zod";
import { readJson } from "../../shared/json.ts";
import type { Batch } from "../batch.ts";
import { Button, Subject } from "./letter.ts";

/** A message with buttons, which will be edited. */
const OpenMessage = z.object({ id: z.number(), text: z.string(), buttons: z.array(Button) });
type OpenMessage = z.infer<typeof OpenMessage>;

export function createMessageIndex(redis: Redis, bot: number) {
  const subjectsKey = (chat: number) => `berth:messages:${bot}:${chat}`;
  const openKey = (chat: number) => `berth:open-messages:${bot}:${chat}`;
  return {
    writeSubject(batch: Batch, chat: number, message: number, subject: Subject): void {
      batch.write("HSET", subjectsKey(chat), message, JSON.stringify(subject));
    },

    readSubject: async (chat: number, message: number) =>
      readJson(Subject, await redis.hget(subjectsKey(chat), String(message))),

    writeOpen(batch: Batch, chat: number, key: string, message: OpenMessage | null): void {
      if (message) batch.write("HSET", openKey(chat), key, JSON.stringify(message));
      else batch.write("HDEL", openKey(chat), key);
    },

    readOpen: async (chat: number, key: string) => readJson(OpenMessage, await redis.hget(openKey(chat), key)),
  };
}

export type MessageIndex = ReturnType<typeof createMessageIndex>;
