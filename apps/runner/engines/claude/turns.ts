// Reads Claude Code's stream as neutral events.
import { LIMITS } from "../../../shared/limits.ts";
import type { TurnEnded } from "../../../shared/protocol.ts";
import { oneLine } from "../../../shared/words.ts";
import type { EngineEvent } from "../engine.ts";
import type { Line, Result, System, Usage } from "./lines.ts";
import { causeOf, outcomeOf, textOf } from "./outcome.ts";

/** The CLI reaches this attempt after some 15 s, and gives up after three minutes. */
const LONG_RETRY = 6;

const tokensIn = (usage: Usage = {}) => Object.values(usage).reduce<number>((sum, tokens) => sum + (tokens ?? 0), 0);

export class Turns {
  /** Prompts that were sent and are not yet in the transcript. */
  readonly prompts = new Map<string, "sent" | "queued" | "started">();
  isRunning = false;
  background: { id: string; isShell: boolean }[] = [];
  failedServers: string[] = [];
  /** The model as it was asked for, and as it answered. */
  #asked = "";
  #model = "";
  #contextTokens = 0;
  #lastTool: string | null = null;

  read(line: Line): EngineEvent[] {
    switch (line.type) {
      case "command_lifecycle": {
        const { command_uuid: id, state } = line;
        if (!this.prompts.has(id)) return [];
        if (state === "queued" || state === "started") return (this.prompts.set(id, state), []);
        // Cancelled, or completed at once because the transcript had it already.
        this.prompts.delete(id);
        return [{ type: "read", prompts: [id] }];
      }
      case "stream_event": {
        const { event } = line;
        if (event.type === "message_delta") this.#contextTokens = Math.max(this.#contextTokens, tokensIn(event.usage));
        if (event.type !== "message_start") return [];
        this.#model = event.message.model;
        this.#contextTokens = tokensIn(event.message.usage);
        return [this.#takeStarted()];
      }
      case "assistant":
      case "user": {
        const call = line.message.content.findLast(({ type }) => type === "tool_use");
        if (call && line.parent_tool_use_id === null) this.#lastTool = call.name;
        return [];
      }
      case "system":
        return this.#readSystem(line);
      case "result": {
        this.isRunning = false;
        const ended = this.#endOf(line);
        return ended.outcome === "empty" ? [ended] : [this.#takeStarted(), ended];
      }
    }
  }

  #readSystem(line: System): EngineEvent[] {
    switch (line.subtype) {
      case "api_retry":
        return line.attempt === LONG_RETRY && line.error_status
          ? [{ type: "retrying", status: line.error_status }]
          : [];
      case "background_tasks_changed": {
        const tasks = line.tasks.filter((task) => !task.ambient);
        this.background = tasks.map(({ task_id: id, task_type }) => ({ id, isShell: task_type.includes("bash") }));
        return [{ type: "background", tasks: tasks.length }];
      }
      case "init": {
        this.#asked = this.#model = line.model;
        this.#contextTokens = 0;
        this.#lastTool = null;
        this.isRunning = true;
        const down = line.mcp_servers.filter(({ status }) => status === "failed" || status === "needs-auth");
        return [{ type: "turn-started" }, ...this.#noteServers(down.map(({ name }) => name))];
      }
      case "status":
        return line.status === "compacting" ? [{ type: "forgot" }] : [];
      case "commands_changed":
      case "task_started":
      case "task_notification":
        return [];
    }
  }

  #noteServers(names: string[]): EngineEvent[] {
    if (names.join() === this.failedServers.join()) return [];
    this.failedServers = names;
    return [{ type: "servers", failed: names.slice(0, LIMITS.servers).map((name) => oneLine(name, 60)) }];
  }

  #endOf(result: Result): TurnEnded {
    const window = (result.modelUsage[this.#asked] ?? result.modelUsage[this.#model])?.contextWindow;
    return {
      type: "turn-ended",
      outcome: outcomeOf(result, this.#lastTool),
      text: textOf(result),
      cause: causeOf(result),
      model: oneLine(this.#model, LIMITS.nameChars),
      contextPercent: window && this.#contextTokens ? Math.min(100, (100 * this.#contextTokens) / window) : undefined,
      costUsd: Object.values(result.model_usage_since_last_result).reduce((sum, { costUSD }) => sum + costUSD, 0),
      durationMs: Math.max(0, Math.round(result.duration_ms)),
    };
  }

  #takeStarted(): EngineEvent {
    const prompts = [...this.prompts].filter(([, state]) => state === "started").map(([id]) => id);
    for (const id of prompts) this.prompts.delete(id);
    return { type: "read", prompts };
  }
}
