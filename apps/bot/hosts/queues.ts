import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { type Chore, choresName, type Job, queueName } from "../../shared/store/orders.ts";

const FORGET = { removeOnComplete: true, removeOnFail: true };

export function createQueues(redis: Redis) {
  const queues = new Map<string, Queue<Job | Chore>>();
  function named(name: string): Queue<Job | Chore> {
    const queue = queues.get(name) ?? new Queue<Job | Chore>(name, { connection: redis }).on("error", () => {});
    queues.set(name, queue);
    return queue;
  }

  return {
    /** While a session's job is active, a further one waits behind it, so a wake is never missed. */
    async keep(host: string, session: string): Promise<void> {
      await named(queueName(host)).add(
        "keep",
        { session },
        { ...FORGET, deduplication: { id: session, keepLastIfActive: true } },
      );
    },

    /** What the user asked for goes first and is tried again. The bot's own chores are simply asked for again. */
    async chore(host: string, chore: Chore): Promise<void> {
      const id = "session" in chore ? `${chore.type}-${chore.session}` : chore.type;
      const retries = chore.type === "delete" ? { attempts: 12, backoff: { type: "exponential", delay: 2000 } } : {};
      const priority = chore.type.startsWith("back-up") ? 1 : 0;
      const deduplication = { id, keepLastIfActive: chore.type === "measure" };
      await named(choresName(host)).add(chore.type, chore, { ...FORGET, ...retries, priority, deduplication });
    },
  };
}

export type Queues = ReturnType<typeof createQueues>;
