// The model provider's own limits, as its answers last stated them. Nobody ever makes a call to ask.
import type { Redis } from "ioredis";
import * as z from "zod";
import { tryJson } from "../json.ts";

/** By name: `5h`, `7d`, `7d_opus` and the like, and `rate` for an API key that was told to wait for long. */
export const WINDOWS_KEY = "berth:windows";

export const Window = z.object({
  name: z.string(),
  percent: z.number().nullable(),
  resetsAt: z.number(),
  isReached: z.boolean(),
});
export type Window = z.infer<typeof Window>;

/** Those that have not been reset since. */
export async function readWindows(redis: Redis, now: number): Promise<Window[]> {
  const windows = (await redis.hvals(WINDOWS_KEY)).flatMap((text) => tryJson(Window, text) ?? []);
  return windows.filter(({ resetsAt }) => resetsAt > now).sort((a, b) => a.name.localeCompare(b.name));
}

/** Some windows are for one family of models. */
export function concerns({ name }: Window, model: string): boolean {
  const family = /^7d_(opus|sonnet|haiku|fable)$/.exec(name)?.[1];
  return !family || model.includes(family);
}
