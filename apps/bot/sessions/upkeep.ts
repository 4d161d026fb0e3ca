// What time and the lack of slots do to the awake sessions of one host.
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../shared/limits.ts";
import { type Holdup, type Session, stateOf } from "./session.ts";
import type { Input } from "./transitions.ts";

/** How long work in the background keeps its session awake against both the clock and other tasks. */
const BACKGROUND_HOLD_MS = HOUR_MS;
const STOP_DEADLINE_MS = 10 * SECOND_MS;
const NO_WORKER_AFTER_MS = 5 * SECOND_MS;
const SLOW_AFTER_MS = MINUTE_MS;

export interface Conditions {
  now: number;
  slots: number;
  sleepAfterMs: number;
}

export function planUpkeep(awake: Session[], { now, slots, sleepAfterMs }: Conditions): [string, Input][] {
  const plan: [string, Input][] = [];
  const restedMs = (session: Session) => now - session.activeAt;
  const inState = (state: string) => awake.filter((session) => stateOf(session) === state);
  const oldestFirst = (sessions: Session[]) => sessions.toSorted((a, b) => a.activeAt - b.activeAt);

  const resting = [...oldestFirst(inState("idle")), ...oldestFirst(inState("waiting"))].filter(
    (session) => !session.sandbox?.backgroundTasks || restedMs(session) >= BACKGROUND_HOLD_MS,
  );
  const queued = inState("queued").toSorted((a, b) => (a.sandbox?.wantedAt ?? 0) - (b.sandbox?.wantedAt ?? 0));
  const expired = resting.filter((session) => restedMs(session) >= sleepAfterMs);
  const shortOf = slots === 0 ? 0 : Math.max(0, Math.min(queued.length, awake.length - expired.length - slots));
  const evicted = resting.filter((session) => restedMs(session) < sleepAfterMs).slice(0, shortOf);
  for (const { id, activeAt } of [...expired, ...evicted]) plan.push([id, { type: "sleep", ifActiveAt: activeAt }]);

  const withSlot = queued.length - (shortOf - evicted.length);
  for (const [place, session] of queued.entries()) {
    const waitedMs = now - (session.sandbox?.wantedAt ?? now);
    const by = holdupOf(waitedMs, slots, place < withSlot, session.sandbox?.holdup ?? null);
    if (by && by !== session.sandbox?.holdup) plan.push([session.id, { type: "held-up", by }]);
  }

  for (const { id, sandbox } of awake) {
    if (sandbox?.stoppingSince && now - sandbox.stoppingSince >= STOP_DEADLINE_MS) {
      plan.push([id, { type: "stop-overdue" }]);
    }
  }
  return plan;
}

function holdupOf(waitedMs: number, slots: number, hasSlot: boolean, told: Holdup | null): Holdup | null {
  if (slots === 0) return waitedMs >= NO_WORKER_AFTER_MS ? "no-worker" : null;
  if (!hasSlot) return "no-slot";
  return told === null && waitedMs >= SLOW_AFTER_MS ? "slow" : null;
}
