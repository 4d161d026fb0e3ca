// The bot's side of the workers: where a session lives, its job, and who gives up a slot.
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Log } from "../../shared/log.ts";
import { readSlots } from "../../shared/store/hosts.ts";
import { type Job, queueName } from "../../shared/store/orders.ts";
import { type Session, stateOf } from "./session.ts";
import type { Sessions } from "./sessions.ts";
import { planUpkeep } from "./upkeep.ts";

interface Parts {
  redis: Redis;
  sessions: Sessions;
  /** Takes new sessions while no worker is up anywhere. */
  ownHost: string;
  sleepAfterMs: number;
  log: Log;
}

export function createHosts({ redis, sessions, ownHost, sleepAfterMs, log }: Parts) {
  const queues = new Map<string, Queue<Job>>();
  let slots = new Map<string, number>();

  const awakeByHost = () =>
    Map.groupBy(
      sessions.live().filter(({ sandbox }) => sandbox),
      ({ host }) => host,
    );

  /** While a session's job is active, a further one waits behind it, so a wake is never missed. */
  async function enqueue({ id, host }: Session): Promise<void> {
    let queue = queues.get(host);
    if (!queue) {
      queue = new Queue<Job>(queueName(host), { connection: redis });
      queues.set(
        host,
        queue.on("error", () => {}),
      );
    }
    await queue.add(
      "keep",
      { session: id },
      { deduplication: { id, keepLastIfActive: true }, removeOnComplete: true, removeOnFail: true },
    );
  }

  async function upkeep(): Promise<void> {
    slots = await readSlots(redis);
    const plan = [...awakeByHost()].flatMap(([host, awake]) =>
      planUpkeep(awake, { now: Date.now(), slots: slots.get(host) ?? 0, sleepAfterMs }),
    );
    await Promise.all(plan.map(([id, input]) => sessions.apply(id, input)));
  }

  sessions.on("changed", (session, before) => {
    const [state, was] = [stateOf(session), stateOf(before)];
    if (state !== was) log.info({ session: session.id, state }, "session changed");
    if (session.run === before.run) return;
    Promise.all([enqueue(session), upkeep()]).catch((error: unknown) =>
      log.error({ session: session.id, err: error }, "could not enqueue"),
    );
  });

  return {
    upkeep,

    /** A job is added after its record is stored, so a crash between the two is mended here. */
    async start(): Promise<void> {
      await upkeep();
      const wanting = sessions.live().filter(({ sandbox, killing }) => sandbox !== null || killing !== null);
      await Promise.all(wanting.map(enqueue));
    },

    hasWorker: (host: string) => slots.has(host),

    /** The host with the most free slots. */
    choose(): string {
      const awake = awakeByHost();
      const free = (host: string) => (slots.get(host) ?? 0) - (awake.get(host)?.length ?? 0);
      return [...slots.keys()].toSorted((a, b) => free(b) - free(a))[0] ?? ownHost;
    },
  };
}

export type Hosts = ReturnType<typeof createHosts>;
