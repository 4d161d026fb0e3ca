// The last line of a session's message says whose it is.
import type { TurnEnded } from "../../shared/protocol.ts";
import { dollars, duration } from "../../shared/words.ts";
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

type Facts = Pick<TurnEnded, "model" | "mode" | "costUsd" | "durationMs" | "contextPercent">;

export function factsOf({ model, mode, costUsd, durationMs, contextPercent }: Facts, shown: Fact[]): string {
  const context = contextPercent === undefined ? "" : `${Math.ceil(contextPercent)}% context`;
  const facts = { model, mode, cost: dollars(costUsd), time: duration(durationMs), context };
  return shown.flatMap((fact) => facts[fact] || []).join(" · ");
}
