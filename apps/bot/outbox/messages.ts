// What Berth remembers of the messages in a chat.
import type { Redis } from "ioredis";
import { z } from "zod";
import { readJson } from "../../shared/json.ts";
import type { Batch } from "../batch.ts";
import { Subject } from "./letter.ts";

const subjectsKey = (chat: number) => `berth:messages:${chat}`;

export function writeSubject(batch: Batch, chat: number, message: number, subject: Subject): void {
  batch.write("HSET", subjectsKey(chat), message, JSON.stringify(subject));
}

export async function readSubject(redis: Redis, chat: number, message: number): Promise<Subject | null> {
  return readJson(Subject, await redis.hget(subjectsKey(chat), String(message)));
}

/** Messages that will be edited when they close, by their key. */
const openKey = (chat: number) => `berth:open-messages:${chat}`;
const OpenMessage = z.object({ id: z.number(), text: z.string() });
type OpenMessage = z.infer<typeof OpenMessage>;

export function writeOpen(batch: Batch, chat: number, key: string, message: OpenMessage | null): void {
  if (message) batch.write("HSET", openKey(chat), key, JSON.stringify(message));
  else batch.write("HDEL", openKey(chat), key);
}

export async function readOpen(redis: Redis, chat: number, key: string): Promise<OpenMessage | null> {
  return readJson(OpenMessage, await redis.hget(openKey(chat), key));
}
