import { Redis, type RedisOptions } from "ioredis";
import type { Identity } from "../identity.ts";
import type { Log } from "../log.ts";

/** By default a command waits through an outage, and is sent again if its reply was lost. */
export function connectRedis(identity: Identity, log: Log, options: Pick<RedisOptions, "commandTimeout"> = {}): Redis {
  const redis = new Redis({
    ...identity.redis,
    keepAlive: 10_000,
    maxRetriesPerRequest: null,
    connectTimeout: 2000,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
    ...options,
  });
  let hasWarned = false;
  redis.on("ready", () => (hasWarned = false));
  redis.on("error", (error: Error) => {
    if (!hasWarned) log.warn({ cause: error.message }, "waiting for Redis");
    hasWarned = true;
  });
  return redis;
}
