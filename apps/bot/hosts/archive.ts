// What becomes of volumes over time: snapshots, the draining of a host, deletion and retention.
import { HOUR_MS, MINUTE_MS } from "../../shared/limits.ts";
import type { Log } from "../../shared/log.ts";
import { count, duration } from "../../shared/words.ts";
import { isUnsaved, type Session, stateOf } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { Settings } from "../settings.ts";
import type { Queues } from "./queues.ts";
import type { Registry } from "./registry.ts";

const AT_A_TIME = 50;

interface Parts {
  sessions: Sessions;
  registry: Registry;
  queues: Queues;
  settings: Settings;
  tellOwner: (text: string) => Promise<void>;
  log: Log;
}

export function createArchive({ sessions, registry, queues, settings, tellOwner, log }: Parts) {
  /** A snapshot that failed is asked for again, but not at once. */
  const askedAt = new Map<string, number>();
  const retryMs = Math.min(settings.BACKUP_EVERY, 5 * MINUTE_MS);
  const records = { haveChanged: true, savedAt: 0 };
  let expiredAt = 0;

  sessions.on("changed", (session, before) => {
    if (session.snapshot?.id !== before.snapshot?.id || session.host !== before.host) records.haveChanged = true;
    if (session.standing !== "deleted" || before.standing === "deleted") return;
    records.haveChanged = true;
    // Every host is asked, since a session that moved has left a volume behind.
    Promise.all(registry.all().map(({ id }) => queues.chore(id, { type: "delete", session: session.id }))).catch(
      (error: unknown) => log.error({ session: session.id, err: error }, "could not ask for a deletion"),
    );
  });

  async function backUp({ id, host, version }: Session): Promise<void> {
    if (!host || !registry.get(host).pulse?.repository || askedAt.has(`${id} ${version}`)) return;
    askedAt.set(`${id} ${version}`, Date.now());
    await queues.chore(host, { type: "back-up", session: id, version });
  }

  async function takeSnapshots(now: number): Promise<void> {
    const keeper = registry.all().find(({ pulse }) => pulse?.repository);
    if (!keeper) return;
    for (const [key, at] of askedAt) if (now - at >= retryMs) askedAt.delete(key);
    const due = await sessions.index.unsavedSince(now - settings.BACKUP_EVERY);
    const start = Math.floor(Math.random() * Math.max(1, due.length - AT_A_TIME + 1));
    for (const session of await sessions.findAll(due.slice(start, start + AT_A_TIME))) {
      // A short turn is saved when it has ended.
      if (stateOf(session) !== "working" || now - session.activeAt >= settings.BACKUP_EVERY) await backUp(session);
    }

    const sinceMs = now - records.savedAt;
    if (records.haveChanged ? sinceMs < Math.min(settings.BACKUP_EVERY, MINUTE_MS) : sinceMs < HOUR_MS) return;
    Object.assign(records, { haveChanged: false, savedAt: now });
    await queues.chore(keeper.id, { type: "back-up-records" });
  }

  async function drain(): Promise<void> {
    for (const host of registry.all().filter(({ isDraining, pulse }) => isDraining && pulse?.repository)) {
      const left = await sessions.findAll(await sessions.index.someOn(host.id, AT_A_TIME));
      for (const session of left.filter(({ sandbox }) => !sandbox)) {
        const isElsewhere = session.snapshot !== null && session.snapshot.repository !== host.pulse?.repository;
        await (isUnsaved(session) || isElsewhere ? backUp(session) : sessions.apply(session.id, { type: "vacate" }));
      }
      if (left.length > 0 && (await sessions.index.totalOn(host.id)) === 0) {
        await tellOwner(
          `${host.name} is drained, and can be switched off. Its sessions wake on other hosts, from the backup.`,
        );
      }
    }
  }

  /** A session that waits for an answer, or holds work that is nowhere else, is spared. */
  async function expire(now: number): Promise<void> {
    const afterMs = settings.DELETE_AFTER;
    if (!afterMs || now - expiredAt < Math.min(afterMs, HOUR_MS)) return;
    expiredAt = now;
    const old = await sessions.findAll(await sessions.index.inactiveSince(now - afterMs));
    const expired = old.filter(
      ({ sandbox, questions, usage }) => !sandbox && questions.length === 0 && !usage?.hasUnpushedWork,
    );
    for (const { id, activeAt } of expired) await sessions.apply(id, { type: "expire", ifActiveAt: activeAt });
    if (expired.length > 0)
      await tellOwner(
        `Deleted ${count(expired.length, "session")} unused for ${duration(afterMs)}, as DELETE_AFTER says.`,
      );
  }

  return async (): Promise<void> => {
    await takeSnapshots(Date.now());
    await drain();
    await expire(Date.now());
  };
}
