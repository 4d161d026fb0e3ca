// An order is the part of a session's record that says what its sandbox should be. The bot alone writes it.
import type { Redis } from "ioredis";
import { z } from "zod";
import { readJson } from "../json.ts";

export const SessionId = z.string().regex(/^[a-z0-9][a-z0-9-]{0,23}$/);
export const ScaffoldHash = z.string().regex(/^[a-f0-9]{16}$/);

export const Order = z.object({
  run: z.int(),
  scaffold: ScaffoldHash,
  /** Null while the session sleeps. */
  token: z.string().nullable(),
  /** A run whose runner has linked is never started a second time. */
  linked: z.boolean(),
  /** The bot waits to hear that this run's container is gone. */
  killing: z.int().nullable(),
});
export type Order = z.infer<typeof Order>;

export const orderKey = (session: string) => `berth:order:${session}`;

/** Carries the id of each session whose order changed. It only hastens what the session's job does anyway. */
export const ordersChannel = (host: string) => `berth:orders:${host}`;

export async function readOrder(redis: Redis, session: string): Promise<Order | null> {
  return readJson(Order, await redis.get(orderKey(session)));
}

/** One BullMQ queue for each Docker host. A job means "make this session's container match its order". */
export const queueName = (host: string) => `host-${host}`;
export const Job = z.object({ session: SessionId });
export type Job = z.infer<typeof Job>;

export const SCAFFOLDS_PATH = "/scaffolds";
