// Decides when a volume is worth measuring. That reads every file, so it follows changes rather than a clock.
import { on } from "node:events";
import { MINUTE_MS } from "../../shared/limits.ts";
import { isSpare, type Session } from "../sessions/session.ts";
import { stateOf } from "../sessions/state.ts";
import type { Sessions } from "../sessions/sessions.ts";
import { choreOn, type Queues } from "./queues.ts";
import type { Registry } from "./registry.ts";

const AT_A_TIME = 20;
/** When a host's disk has grown by this much of one session's limit, all that are awake there are measured. */
const GROWTH_SHARE = 1 / 4;

/** Retention needs current figures, so a short `deleteAfterMs` has them taken sooner. */
export function createMeter(sessions: Sessions, registry: Registry, queues: Queues, deleteAfterMs = Infinity) {
  const settleMs = Math.min(2 * MINUTE_MS, deleteAfterMs);
  const askedAt = new Map<string, number>();
  const lowestUse = new Map<string, number>();

  async function measure(session: Session): Promise<void> {
    askedAt.set(session.id, Date.now());
    if (session.host) await queues.chore(session.host, choreOn("measure", session));
  }

  const reachable = async (ids: string[]) =>
    (await sessions.findAll(ids)).filter(({ host }) => host && registry.get(host).pulse);

  return {
    review: async (): Promise<void> => {
      const settled = Date.now() - settleMs;
      for (const [id, at] of askedAt) if (at < settled) askedAt.delete(id);
      const awake = sessions.live().filter((session) => session.sandbox?.linked && !isSpare(session));
      const longAtWork = awake.filter(
        (it) => (stateOf(it) === "working" || it.sandbox?.backgroundTasks) && it.activeAt < settled,
      );
      const changed = await sessions.index.unmeasuredSince(settled, AT_A_TIME);
      const due = [...longAtWork, ...(await reachable(changed.filter((id) => !askedAt.has(id))))];
      for (const session of due) if (!askedAt.has(session.id)) await measure(session);

      for (const { id: host, pulse } of registry.all()) {
        if (!pulse) continue;
        const { usedBytes } = pulse.disk;
        const lowest = Math.min(usedBytes, lowestUse.get(host) ?? usedBytes);
        const hasGrown = usedBytes - lowest > pulse.sessionBytes * GROWTH_SHARE;
        lowestUse.set(host, hasGrown ? usedBytes : lowest);
        if (hasGrown) for (const session of awake) if (session.host === host) await measure(session);
      }
    },

    /** Measures what has changed lately, and waits for the figures. False if nothing had. */
    async catchUp(waitMs: number): Promise<boolean> {
      const changed = await reachable(await sessions.index.unmeasuredSince(Date.now(), AT_A_TIME));
      const pending = new Set(changed.map(({ id }) => id));
      if (pending.size === 0) return false;
      const applied = on(sessions, "applied", { signal: AbortSignal.timeout(waitMs) });
      for (const session of changed) await measure(session);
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
