import { Line } from "./lines.ts";
import { Turns } from "./turns.ts";
import { Watcher } from "./watcher.ts";

const usage = { input_tokens: 1, output_tokens: 1 };
const streamed = (event: object) => ({ type: "stream_event", parent_tool_use_id: null, event });

const TURN = [
  { type: "command_lifecycle", command_uuid: "", state: "queued" },
  { type: "system", subtype: "init", model: "m", session_id: "", mcp_servers: [{ name: "", status: "connected" }] },
  streamed({ type: "message_start", message: { model: "m", usage } }),
  streamed({ type: "content_block_start", content_block: { type: "text" } }),
  streamed({ type: "content_block_delta", delta: { text: "a" } }),
  { type: "assistant", parent_tool_use_id: null, message: { content: [{ type: "text" }] } },
  streamed({ type: "message_delta", usage }),
  streamed({ type: "message_stop" }),
  {
    type: "result",
    is_error: false,
    result: "a",
    duration_ms: 1,
    modelUsage: { m: { contextWindow: 1 } },
    model_usage_since_last_result: { m: { costUSD: 0 } },
  },
];

/** Schemas and code are compiled when they are first used. A spare has time for that, and its first answer has not. */
export function rehearse(): void {
  const [turns, watcher] = [new Turns(), new Watcher()];
  for (const line of TURN.flatMap((message) => Line.safeParse(message).data ?? [])) {
    turns.read(line);
    watcher.read(line);
  }
}
