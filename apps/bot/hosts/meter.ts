// Decides when a volume is worth measuring. That reads every file, so it follows changes rather than a clock.
import { on } from "node:events";
import { MINUTE_MS } from "../../shared/limits.ts";
import { type Session, stateOf } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { Queues } from "./queues.ts";
import type { Registry } from "./registry.ts";

const SETTLE_MS = 2 * MINUTE_MS;
/** When a host's disk has grown by this much of one session's limit, all that are awake there are measured. */
const GROWTH_SHARE = 1 / 4;

export function createMeter(sessions: Sessions, registry: Registry, queues: Queues) {
  /** Sessions that may have changed since they were last measured, and since when. */
  const changed = new Map<string, { host: string; since: number }>();
  const lowestUse = new Map<string, number>();

  const mark = ({ id, host }: Session) => host && !changed.has(id) && changed.set(id, { host, since: Date.now() });
  sessions.on(
    "changed",
    (session, before) =>
      (session.version !== before.version || (session.standing === "recovered" && !session.usage)) && mark(session),
  );

  sessions.on("changed", ({ id, standing, host }) => (standing === "deleted" || !host) && changed.delete(id));

  async function measure(session: string, host: string): Promise<void> {
    changed.delete(session);
    await queues.chore(host, { type: "measure", session });
  }

  return {
    review: async (): Promise<void> => {
      const awake = sessions.live().filter(({ sandbox }) => sandbox?.linked);
      for (const session of awake) if (stateOf(session) === "working") mark(session);
      for (const [id, { host, since }] of changed) if (Date.now() - since >= SETTLE_MS) await measure(id, host);

      for (const { id: host, pulse } of registry.all()) {
        if (!pulse) continue;
        const { usedBytes } = pulse.disk;
        const lowest = Math.min(usedBytes, lowestUse.get(host) ?? usedBytes);
        const hasGrown = usedBytes - lowest > pulse.sessionBytes * GROWTH_SHARE;
        lowestUse.set(host, hasGrown ? usedBytes : lowest);
        if (hasGrown) for (const session of awake) if (session.host === host) await measure(session.id, host);
      }
    },

    /** Measures what has changed, and waits for the figures. False if nothing had. */
    async catchUp(waitMs: number): Promise<boolean> {
      const pending = new Set(changed.keys());
      if (pending.size === 0) return false;
      const applied = on(sessions, "applied", { signal: AbortSignal.timeout(waitMs) });
      for (const [id, { host }] of changed) await measure(id, host);
      try {
        for await (const [id, type] of applied)
          if (type === "measured" && pending.delete(String(id)) && pending.size === 0) break;
      } catch {
        // The time is up. The figures that did come are still worth showing.
      }
      return true;
    },
  };
}

export type Meter = ReturnType<typeof createMeter>;
