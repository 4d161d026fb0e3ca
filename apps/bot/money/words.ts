import { DAY_MS, MINUTE_MS } from "../../shared/limits.ts";
import { dayOf } from "../../shared/store/ledger.ts";
import type { Window } from "../../shared/store/windows.ts";
import { join, moment, type Rich } from "../text/rich.ts";

const NAMES = new Map([
  ["turn", "this turn's budget"],
  ["userDay", "the daily budget for one user"],
  ["day", "today's budget"],
  ["5h", "the 5-hour limit"],
  ["7d", "the weekly limit"],
  ["rate", "the model API's rate limit"],
]);

export function nameOf(limit: string): string {
  return (
    NAMES.get(limit) ??
    (limit.startsWith("7d_") ? `the weekly limit for ${limit.slice(3).replaceAll("_", " ")}` : `the ${limit} limit`)
  );
}

export const capital = (words: string) => words.charAt(0).toUpperCase() + words.slice(1);

/** A client shows it in its reader's own time zone. The words are for one that cannot. */
export function when(time: number, timeZone: string): Rich {
  const format = { timeZone, weekday: "short", hour: "2-digit", minute: "2-digit", timeZoneName: "short" } as const;
  return moment(new Date(time).toLocaleString("en-GB", format), time);
}

export function describeWindow({ name, percent, isReached, resetsAt }: Window, timeZone: string): Rich {
  const use = isReached ? "reached" : `${Math.round(percent ?? 0)}% used`;
  return join([`${capital(nameOf(name).replace(/^the /, ""))}: ${use}, resets `, when(resetsAt, timeZone)]);
}

/** Days are not all equally long, so it is sought. */
export function nextDayAt(now: number, timeZone: string): number {
  const today = dayOf(now, timeZone);
  let [low, high] = [Math.floor(now / MINUTE_MS), Math.ceil((now + 2 * DAY_MS) / MINUTE_MS)];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (dayOf(middle * MINUTE_MS, timeZone) === today) low = middle;
    else high = middle;
  }
  return high * MINUTE_MS;
}
