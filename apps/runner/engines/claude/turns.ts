// Reads Claude Code's stream as neutral events. Whatever is not listed here is ignored.
import * as z from "zod";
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

const Block = z.object({
  type: z.string(),
  id: z.string().optional(),
  name: z.string().optional(),
  tool_use_id: z.string().optional(),
  input: z.object({ description: z.string().optional(), command: z.string().optional() }).optional().catch(undefined),
});

const Line = z.discriminatedUnion("type", [
  Result,
  z.object({
    type: z.literal(["assistant", "user"]),
    parent_tool_use_id: z.null(),
    message: z.object({ content: z.array(Block) }),
  }),
  z.object({ type: z.literal("command_lifecycle"), command_uuid: z.string(), state: z.string() }),
  z.object({
    type: z.literal("stream_event"),
    parent_tool_use_id: z.null(),
    event: z.object({ type: z.literal("message_start"), message: z.object({ model: z.string() }) }),
  }),
  z.discriminatedUnion("subtype", [
    z.object({
      type: z.literal("system"),
      subtype: z.literal("api_retry"),
      attempt: z.number(),
      error_status: z.int(),
    }),
    z.object({ type: z.literal("system"), subtype: z.literal("init"), model: z.string() }),
    z.object({
      type: z.literal("system"),
      subtype: z.literal("background_tasks_changed"),
      tasks: z.array(z.object({ task_id: z.string(), task_type: z.string(), ambient: z.boolean().optional() })),
    }),
  ]),
]);

/** The CLI reaches this attempt after some 15 s, and gives up after three minutes. */
const LONG_RETRY = 6;

const CAUSES: Record<number, TurnEnded["cause"]> = {
  401: "credential",
  402: "billing",
  429: "busy",
  500: "busy",
  502: "outage",
  503: "outage",
  529: "busy",
};

function causeOf({ terminal_reason, api_error_status }: z.infer<typeof Result>): TurnEnded["cause"] {
  if (terminal_reason !== "api_error") return undefined;
  // With no status, the connection itself failed.
  return api_error_status ? CAUSES[api_error_status] : "outage";
}

/** The CLI's advice after an error is about its own set-up, which the user never sees. */
function textOf({ result, errors, is_error, api_error_status }: z.infer<typeof Result>): string {
  if (!is_error) return result;
  if (api_error_status === 401) return "API Error: 401";
  return (result || errors.join("\n")).replace(/ *If it persists, check your inference gateway.*/s, "");
}

function outcomeOf(result: z.infer<typeof Result>, lastTool: string | null): TurnEnded["outcome"] {
  if (result.terminal_reason.startsWith("aborted")) return "stopped";
  // A failed model call still has the subtype "success".
  if (result.is_error) return "failed";
  if (result.result.trim()) return "done";
  // A resume gives such a result first, when a background shell had been left unfinished.
  if (result.user_message_uuids.length === 0) return "empty";
  return lastTool === null || lastTool.startsWith("mcp__berth__send_") ? "done" : "unanswered";
}

export class Turns {
  /** Prompts that were sent and are not yet in the transcript. */
  readonly prompts = new Map<string, "sent" | "queued" | "started">();
  isRunning = false;
  background: { id: string; isShell: boolean }[] = [];
  #model = "";
  /** The tools that are running, in words, by the id of their call. */
  readonly #actions = new Map<string, string>();
  #lastTool: string | null = null;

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
      case "assistant":
      case "user":
        for (const { type, id = "", name = "", input, tool_use_id = "" } of line.message.content) {
          if (type === "tool_result") this.#actions.delete(tool_use_id);
          if (type !== "tool_use") continue;
          this.#lastTool = name;
          this.#actions.set(id, clip((input?.description ?? input?.command ?? name).replace(/\s+/g, " "), 80));
        }
        return [{ type: "doing", action: [...this.#actions.values()].at(-1) ?? null }];
      case "system":
        if (line.subtype === "api_retry") {
          return line.attempt === LONG_RETRY ? [{ type: "retrying", status: line.error_status }] : [];
        }
        if (line.subtype === "background_tasks_changed") {
          const tasks = line.tasks.filter((task) => !task.ambient);
          this.background = tasks.map(({ task_id: id, task_type }) => ({ id, isShell: task_type.includes("bash") }));
          return [{ type: "background", tasks: tasks.length }];
        }
        this.#model = line.model;
        this.#lastTool = null;
        this.#actions.clear();
        this.isRunning = true;
        return [{ type: "turn-started" }];
      case "result": {
        this.isRunning = false;
        const ended: TurnEnded = {
          type: "turn-ended",
          outcome: outcomeOf(line, this.#lastTool),
          text: textOf(line),
          cause: causeOf(line),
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
