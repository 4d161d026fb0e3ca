// The last line of a session's message says whose it is.
import { dollars, duration } from "../../shared/words.ts";
import type { Answer } from "../sessions/notices.ts";
import type { Fact } from "./preferences.ts";

export const tag = (session: string) => `[${session}]`;

export function sessionInFooter(text: string): string | null {
  const lastLine = text.trimEnd().split("\n").at(-1) ?? "";
  return /^[\w ]*\[([a-z0-9-]{1,24})\]/.exec(lastLine)?.[1] ?? null;
}

/** Whether a reader could take any of it for a session's tag, however it is spelled. */
export function mayPassForFooter(text: string): boolean {
  const seen = text.normalize("NFKC").replace(/[\p{Default_Ignorable_Code_Point}\p{M}]/gu, "");
  return sessionInFooter(seen) !== null || /\p{Ps}[^\s\p{Ps}]{1,12}[\p{Pd}−]\S{4}\p{Pe}/u.test(seen);
}

type Facts = Pick<Answer, "model" | "costUsd" | "durationMs" | "contextPercent" | "windows"> & { mode: string };

const WINDOW_WORDS = new Map([
  ["5h", "5h"],
  ["7d", "week"],
]);

export function factsOf({ model, mode, costUsd, durationMs, contextPercent, windows }: Facts, shown: Fact[]): string {
  const context = contextPercent === undefined ? "" : `${Math.ceil(contextPercent)}% context`;
  const uses = windows?.flatMap(({ name, percent }) =>
    WINDOW_WORDS.has(name) && percent !== null ? `${WINDOW_WORDS.get(name)} ${Math.round(percent)}%` : [],
  );
  const facts = { model, mode, cost: uses?.join(" · ") ?? dollars(costUsd), time: duration(durationMs), context };
  return shown.flatMap((fact) => facts[fact] || []).join(" · ");
}
