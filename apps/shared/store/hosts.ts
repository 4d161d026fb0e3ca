// What workers publish about their Docker host.
import type { Redis } from "ioredis";
import { z } from "zod";
import { readJson } from "../json.ts";

export const HEARTBEAT_MS = 2000;
const ALIVE_MS = 5 * HEARTBEAT_MS;

const WORKERS_KEY = "berth:workers";
const Heartbeat = z.object({ host: z.string(), slots: z.int(), at: z.number() });

export async function announceWorker(redis: Redis, worker: string, host: string, slots: number): Promise<void> {
  await redis.hset(WORKERS_KEY, worker, JSON.stringify({ host, slots, at: Date.now() }));
}

export async function retireWorker(redis: Redis, worker: string): Promise<void> {
  await redis.hdel(WORKERS_KEY, worker);
}

/** The slots of each host that has a live worker. */
export async function readSlots(redis: Redis): Promise<Map<string, number>> {
  const slots = new Map<string, number>();
  for (const [worker, text] of Object.entries(await redis.hgetall(WORKERS_KEY))) {
    const beat = Heartbeat.parse(JSON.parse(text));
    if (Date.now() - beat.at > ALIVE_MS) await retireWorker(redis, worker);
    else slots.set(beat.host, (slots.get(beat.host) ?? 0) + beat.slots);
  }
  return slots;
}

const addressesKey = (host: string) => `berth:host-addresses:${host}`;
export const Addresses = z.array(z.string());

export async function writeHostAddresses(redis: Redis, host: string, addresses: string[]): Promise<void> {
  await redis.set(addressesKey(host), JSON.stringify(addresses));
}

export async function readHostAddresses(redis: Redis, host: string): Promise<string[] | null> {
  return readJson(Addresses, await redis.get(addressesKey(host)));
}

/** Names the session that holds a sandbox address, which is how the gateway knows who is calling. */
export const leaseKey = (host: string, address: string) => `berth:lease:${host}:${address}`;
