import { WaitingError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Log } from "../shared/log.ts";
import { Chore, CHORE_LANES, choresName, Job, ORDERS_CHANNEL, queueName } from "../shared/store/orders.ts";
import type { Keeper } from "./sandboxes/keeper.ts";
import type { Chores } from "./volumes/chores.ts";

/** A dead worker's jobs come back within 13 s, and no number of stalls fails one. */
const STALLS = { lockDuration: 10_000, stalledInterval: 3000, maxStalledCount: 1e9 };

interface Parts {
  connect: () => Redis;
  host: string;
  slots: number;
  keeper: Keeper;
  chores: Chores;
  log: Log;
}

/** Takes this host's jobs, one for each slot. Resolves to a function that hands them back to the queue. */
export async function takeJobs({ connect, host, slots, keeper, chores, log }: Parts): Promise<() => Promise<void>> {
  const notices = connect();
  notices.on("message", (_channel: string, session: string) => {
    keeper.orderChanged(session).catch((error: unknown) => log.warn({ session, err: error }, "could not kill"));
  });
  await notices.subscribe(ORDERS_CHANNEL);
  notices.on("ready", () => keeper.rereadAll());

  const connection = connect();
  const leaving = new AbortController();
  const worker = new Worker(
    queueName(host),
    async (job, lock) => {
      await keeper.keep(Job.parse(job.data).session, leaving.signal);
      if (!leaving.signal.aborted) return;
      await job.moveToWait(lock);
      throw new WaitingError();
    },
    { connection, concurrency: slots, ...STALLS },
  );
  const handymen = CHORE_LANES.map((lane) =>
    new Worker(choresName(lane, host), (job) => chores(Chore.parse(job.data)), {
      connection,
      concurrency: 2,
      ...STALLS,
    }).on("failed", (job, error) => log.warn({ ...job?.data, cause: error.message }, "a chore failed")),
  );
  for (const taker of [worker, ...handymen])
    taker.on("error", (error) => log.debug({ cause: error.message }, "queue error"));

  return async () => {
    const closing = worker.close();
    leaving.abort();
    await closing;
  };
}
