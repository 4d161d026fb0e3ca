// What workers tell the bot about containers. A report may arrive more than once.
import type { Redis } from "ioredis";
import { z } from "zod";
import { SessionId } from "./orders.ts";

export const Ending = z.discriminatedUnion("cause", [
  z.object({ cause: z.literal("memory"), limitBytes: z.number() }),
  z.object({ cause: z.literal("exit"), code: z.int(), lastWords: z.string() }),
  z.object({ cause: z.literal("vanished") }),
  z.object({ cause: z.literal("not-started"), reason: z.string() }),
]);
export type Ending = z.infer<typeof Ending>;

export const Report = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ended"), session: SessionId, run: z.int(), ending: Ending }),
  z.object({ type: z.literal("removed"), session: SessionId, run: z.int() }),
]);
export type Report = z.infer<typeof Report>;

export const REPORTS_KEY = "berth:reports";

export async function sendReport(redis: Redis, report: Report): Promise<void> {
  await redis.rpush(REPORTS_KEY, JSON.stringify(report));
}
