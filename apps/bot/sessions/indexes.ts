// The sets by which sessions are found without reading them all. They are written with each record.
import type { Redis } from "ioredis";
import { WORKING_KEY } from "../../shared/store/hosts.ts";
import type { Batch } from "../batch.ts";
import { isSpare, isUnsaved, type Session, stateOf } from "./session.ts";

const LIVE_KEY = "berth:sessions:live";
const UNSAVED_KEY = "berth:sessions:unsaved";
const UNMEASURED_KEY = "berth:sessions:unmeasured";
const ACTIVE_KEY = "berth:sessions:by-activity";
const SIZE_KEY = "berth:sessions:by-size";
const CACHE_KEY = "berth:sessions:by-cache";
const hostKey = (host: string) => `berth:sessions:on:${host}`;

/** Awake, being killed, or with a question open. Only these are kept in memory. */
export const isLive = (session: Session) =>
  session.sandbox !== null || session.killing !== null || session.questions.length > 0;

/** Each index that the session is in, with its score there. */
function entriesOf(session: Session | null): Map<string, number> {
  if (!session || session.standing === "deleted") return new Map();
  if (isSpare(session)) return new Map([[LIVE_KEY, 0]]);
  const { host, usage } = session;
  const entries: (readonly [string, number] | false)[] = [
    [ACTIVE_KEY, session.activeAt],
    isLive(session) && [LIVE_KEY, 0],
    isUnsaved(session) && [UNSAVED_KEY, session.snapshot?.at ?? 0],
    host !== null && session.version > 0 && usage?.version !== session.version && [UNMEASURED_KEY, session.activeAt],
    stateOf(session) === "working" && [WORKING_KEY, 0],
    host !== null && [hostKey(host), 0],
    host !== null && [SIZE_KEY, usage?.bytes ?? 0],
    host !== null && usage !== null && usage.cacheBytes > 0 && [CACHE_KEY, usage.cacheBytes],
  ];
  return new Map(entries.filter((entry) => entry !== false));
}

export function writeIndexes(batch: Batch, before: Session | null, after: Session): void {
  const [was, is] = [entriesOf(before), entriesOf(after)];
  for (const key of was.keys()) if (!is.has(key)) batch.write("ZREM", key, after.id);
  for (const [key, score] of is) if (was.get(key) !== score) batch.write("ZADD", key, score, after.id);
}

export function createIndexes(redis: Redis) {
  return {
    live: () => redis.zrange(LIVE_KEY, 0, "-1"),
    all: () => redis.zrange(ACTIVE_KEY, 0, "-1"),
    total: () => redis.zcard(ACTIVE_KEY),
    inactiveSince: (time: number) => redis.zrangebyscore(ACTIVE_KEY, "-inf", time),
    /** Those whose snapshot is from before that time, or that have none. */
    unsavedSince: (time: number) => redis.zrangebyscore(UNSAVED_KEY, "-inf", time),
    /** The most recent of those that changed before that time, and were not measured since. */
    unmeasuredSince: (time: number, most: number) =>
      redis.zrevrangebyscore(UNMEASURED_KEY, time, "-inf", "LIMIT", 0, most),
    allOn: (host: string) => redis.zrange(hostKey(host), 0, "-1"),
    largest: (most: number) => redis.zrevrange(SIZE_KEY, 0, most - 1),
    async largestCaches(most: number): Promise<{ id: string; bytes: number }[]> {
      const flat = await redis.zrevrange(CACHE_KEY, 0, most - 1, "WITHSCORES");
      return flat.flatMap((id, at) => (at % 2 === 0 ? [{ id, bytes: Number(flat[at + 1]) }] : []));
    },
    someOn: (host: string, most: number) => redis.zrandmember(hostKey(host), most),
    totalOn: (host: string) => redis.zcard(hostKey(host)),
  };
}
