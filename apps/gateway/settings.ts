import * as z from "zod";
import { MINUTE_MS } from "../shared/limits.ts";
import { BaseUrl, LogLevel, Milliseconds, Secret } from "../shared/settings.ts";
import { parseRanges } from "./egress/addresses.ts";

const Ranges = z
  .string()
  .transform(parseRanges)
  .pipe(z.custom<NonNullable<ReturnType<typeof parseRanges>>>(Boolean, "addresses or ranges, separated by commas"));

export const Settings = z
  .object({
    ANTHROPIC_API_KEY: Secret.optional(),
    ANTHROPIC_AUTH_TOKEN: Secret.optional(),
    BERTH_HAS_SUBSCRIPTION: z.string().optional(),
    ANTHROPIC_BASE_URL: BaseUrl.default("https://api.anthropic.com"),
    MODEL_STALL_AFTER: Milliseconds.default(5 * MINUTE_MS),
    EGRESS_DENY: Ranges.default([]),
    LOG_LEVEL: LogLevel,
  })
  .refine(
    (settings) => settings.ANTHROPIC_API_KEY ?? settings.ANTHROPIC_AUTH_TOKEN ?? settings.BERTH_HAS_SUBSCRIPTION,
    "ANTHROPIC_API_KEY is not set: set it, or ANTHROPIC_AUTH_TOKEN, or CLAUDE_CODE_OAUTH_TOKEN.",
  );
export type Settings = z.infer<typeof Settings>;
