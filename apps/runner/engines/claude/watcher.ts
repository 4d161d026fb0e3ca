// Follows Claude Code's stream, to say at any moment what the turn looks like.
import * as z from "zod";
import { type Action, type Progress, PROGRESS_LIMITS, type Todo } from "../../../shared/progress.ts";
import { oneLine } from "../../../shared/words.ts";
import { describeCall, isUnlisted } from "./actions.ts";
import type { Block, Line, System } from "./lines.ts";

const TodoWrite = z.object({
  todos: z.array(z.object({ content: z.string(), status: z.enum(["pending", "in_progress", "completed"]) })),
});
const TODO_STATES = { pending: "open", in_progress: "running", completed: "done" } as const;

export class Watcher {
  #todos: Todo[] = [];
  #actions: Action[] = [];
  /** By the id of their call. */
  readonly #running = new Map<string, Action>();
  readonly #subagents = new Map<string, { call?: string; task: string; action?: string }>();
  #text = "";
  #phase: Progress["phase"] = null;
  #retry: Progress["retry"] = null;

  latest = (): Progress => {
    const running = [...this.#running.values()].at(-1);
    const subagents = [...this.#subagents.values()].slice(0, PROGRESS_LIMITS.subagents);
    return {
      todos: this.#todos,
      actions: this.#actions,
      subagents: subagents.map(({ task, action }) => ({ task, action })),
      text: this.#text,
      phase: this.#phase,
      retry: this.#retry,
      running: running?.words ?? null,
    };
  };

  read(line: Line): void {
    switch (line.type) {
      case "stream_event": {
        const { event } = line;
        if (event.type === "message_start") this.#retry = null;
        if (event.type === "content_block_start") {
          this.#phase = event.content_block.type === "thinking" ? "thinking" : null;
          if (event.content_block.type === "text") this.#text = "";
        }
        if (event.type === "content_block_delta")
          this.#text = (this.#text + event.delta.text).slice(-PROGRESS_LIMITS.textChars);
        return;
      }
      case "assistant":
      case "user":
        return line.message.content.forEach((block) => this.#readBlock(block, line.parent_tool_use_id));
      case "system":
        return this.#readSystem(line);
      case "result":
        this.#running.clear();
        [this.#todos, this.#actions, this.#text, this.#phase, this.#retry] = [[], [], "", null, null];
        return;
      case "command_lifecycle":
        return;
    }
  }

  #readBlock({ type, id, name, input, tool_use_id, is_error }: Block, parent: string | null): void {
    if (type === "tool_result") {
      const action = this.#running.get(tool_use_id);
      if (action) action.state = is_error ? "failed" : "done";
      this.#running.delete(tool_use_id);
    }
    if (type !== "tool_use") return;
    const action: Action = { ...describeCall(name, input), state: "running" };
    if (parent) {
      for (const subagent of this.#subagents.values()) if (subagent.call === parent) subagent.action = action.words;
      return;
    }
    this.#running.set(id, action);
    if (!isUnlisted(name)) this.#actions = [...this.#actions, action].slice(-PROGRESS_LIMITS.actions);
    const todos = name === "TodoWrite" ? TodoWrite.safeParse(input).data?.todos : undefined;
    if (!todos) return;
    this.#todos = todos
      .slice(0, PROGRESS_LIMITS.todos)
      .map(({ content, status }) => ({ text: oneLine(content, 80), state: TODO_STATES[status] }));
  }

  #readSystem(line: System): void {
    if (line.subtype === "api_retry") this.#retry = { attempt: line.attempt, status: line.error_status };
    if (line.subtype === "status") this.#phase = line.status === "compacting" ? "compacting" : null;
    if (line.subtype === "task_notification") this.#subagents.delete(line.task_id);
    if (line.subtype === "task_started" && line.task_type.includes("agent"))
      this.#subagents.set(line.task_id, { call: line.tool_use_id, task: oneLine(line.description, 60) });
  }
}
