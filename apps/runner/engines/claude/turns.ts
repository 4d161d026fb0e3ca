// Reads Claude Code's stream as neutral events. Whatever is not listed here is ignored.
import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import type { TurnEnded } from "../../../shared/protocol.ts";
import { clip } from "../../../shared/words.ts";
import type { EngineEvent } from "../engine.ts";

const Result = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  result: z.string().default(""),
  errors: z.array(z.string()).default([]),
  terminal_reason: z.string().default(""),
  api_error_status: z.number().nullish(),
  duration_ms: z.number(),
  user_message_uuids: z.array(z.string()).default([]),
  /** The totals beside it count from the start of the process, or of the conversation. */
  model_usage_since_last_result: z.record(z.string(), z.object({ costUSD: z.number() })).default({}),
});

const Line = z.discriminatedUnion("type", [
  Result,
  z.object({ type: z.literal("command_lifecycle"), command_uuid: z.string(), state: z.string() }),
  z.object({
    type: z.literal("stream_event"),
    parent_tool_use_id: z.null(),
    event: z.object({ type: z.literal("message_start"), message: z.object({ model: z.string() }) }),
  }),
  z.discriminatedUnion("subtype", [
    z.object({ type: z.literal("system"), subtype: z.literal("init"), model: z.string() }),
    z.object({
      type: z.literal("system"),
      subtype: z.literal("background_tasks_changed"),
      tasks: z.array(z.object({ ambient: z.boolean().optional() })),
    }),
  ]),
]);

const CAUSES: Record<number, TurnEnded["cause"]> = { 401: "credential", 402: "billing", 429: "busy", 529: "busy" };

function outcomeOf(result: z.infer<typeof Result>): TurnEnded["outcome"] {
  if (result.terminal_reason.startsWith("aborted")) return "stopped";
  // A failed model call still has the subtype "success".
  if (result.is_error) return "failed";
  // A resume gives such a result first, when a background shell had been left unfinished.
  return result.user_message_uuids.length === 0 && !result.result.trim() ? "empty" : "done";
}

export class Turns {
  /** Prompts that were sent and are not yet in the transcript. */
  readonly prompts = new Map<string, "sent" | "queued" | "started">();
  isRunning = false;
  #model = "";

  read(message: unknown): EngineEvent[] {
    const line = Line.safeParse(message).data;
    switch (line?.type) {
      case undefined:
        return [];
      case "command_lifecycle": {
        const { command_uuid: id, state } = line;
        if (!this.prompts.has(id)) return [];
        if (state === "queued" || state === "started") return (this.prompts.set(id, state), []);
        // Cancelled, or completed at once because the transcript had it already.
        this.prompts.delete(id);
        return [{ type: "read", prompts: [id] }];
      }
      case "stream_event":
        this.#model = line.event.message.model;
        return [this.#takeStarted()];
      case "system":
        if (line.subtype !== "init")
          return [{ type: "background", tasks: line.tasks.filter((task) => !task.ambient).length }];
        this.#model = line.model;
        this.isRunning = true;
        return [{ type: "turn-started" }];
      case "result": {
        this.isRunning = false;
        const ended: TurnEnded = {
          type: "turn-ended",
          outcome: outcomeOf(line),
          text: line.result || line.errors.join("\n"),
          cause: CAUSES[line.api_error_status ?? 0],
          model: clip(this.#model.replace(/\s/g, " "), LIMITS.nameChars),
          costUsd: Object.values(line.model_usage_since_last_result).reduce((sum, { costUSD }) => sum + costUSD, 0),
          durationMs: Math.max(0, Math.round(line.duration_ms)),
        };
        return ended.outcome === "empty" ? [ended] : [this.#takeStarted(), ended];
      }
    }
  }

  #takeStarted(): EngineEvent {
    const prompts = [...this.prompts].filter(([, state]) => state === "started").map(([id]) => id);
    for (const id of prompts) this.prompts.delete(id);
    return { type: "read", prompts };
  }
}
