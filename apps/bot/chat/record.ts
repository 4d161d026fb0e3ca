import type { Redis } from "ioredis";
import * as z from "zod";
import { readJson } from "../../shared/json.ts";
import type { Batch } from "../batch.ts";

const ChatRecord = z.object({
  /** The session that the user last addressed here. */
  current: z.string().optional(),
  /** When, unless that was an answer to its question. */
  toldAt: z.number().optional(),
  /** These two are for the next message, and end with it. */
  wantsNew: z.boolean().optional(),
  nextModel: z.string().optional(),
});
export type ChatRecord = z.infer<typeof ChatRecord>;

const chatKey = (chat: number) => `berth:chat:${chat}`;

export async function readChat(redis: Redis, chat: number): Promise<ChatRecord> {
  return readJson(ChatRecord, await redis.get(chatKey(chat))) ?? {};
}

export function writeChat(batch: Batch, chat: number, record: ChatRecord): void {
  batch.write("SET", chatKey(chat), JSON.stringify(record));
}
