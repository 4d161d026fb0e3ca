// The lines of Claude Code's stream that Berth reads. Whatever is not listed here is ignored.
import * as z from "zod";

export const Result = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  result: z.string().default(""),
  errors: z.array(z.string()).default([]),
  terminal_reason: z.string().default(""),
  api_error_status: z.number().nullish(),
  duration_ms: z.number(),
  user_message_uuids: z.array(z.string()).default([]),
  local_command: z.string().optional(),
  modelUsage: z.record(z.string(), z.object({ contextWindow: z.number().optional() })).default({}),
  /** The totals beside it count from the start of the process, or of the conversation. */
  model_usage_since_last_result: z.record(z.string(), z.object({ costUSD: z.number() })).default({}),
});
export type Result = z.infer<typeof Result>;

export const Block = z.object({
  type: z.string(),
  id: z.string().default(""),
  name: z.string().default(""),
  input: z.unknown().optional(),
  tool_use_id: z.string().default(""),
  is_error: z.boolean().default(false),
});
export type Block = z.infer<typeof Block>;

const Usage = z.object({
  input_tokens: z.number().nullish(),
  cache_read_input_tokens: z.number().nullish(),
  cache_creation_input_tokens: z.number().nullish(),
  output_tokens: z.number().nullish(),
});
export type Usage = z.infer<typeof Usage>;

const StreamEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message_start"), message: z.object({ model: z.string(), usage: Usage.optional() }) }),
  z.object({ type: z.literal("message_delta"), usage: Usage.optional() }),
  z.object({ type: z.literal("content_block_start"), content_block: z.object({ type: z.string() }) }),
  z.object({ type: z.literal("content_block_delta"), delta: z.object({ text: z.string().default("") }) }),
]);

const system = <Subtype extends string, Shape extends z.ZodRawShape>(subtype: Subtype, shape: Shape) =>
  z.object({ type: z.literal("system"), subtype: z.literal(subtype), ...shape });

const System = z.discriminatedUnion("subtype", [
  system("init", {
    model: z.string(),
    session_id: z.string(),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).default([]),
  }),
  system("api_retry", { attempt: z.int(), error_status: z.int().nullable() }),
  system("status", { status: z.string().nullable() }),
  system("commands_changed", {}),
  system("task_started", {
    task_id: z.string(),
    task_type: z.string().default(""),
    tool_use_id: z.string().optional(),
    description: z.string(),
  }),
  system("task_notification", { task_id: z.string() }),
  system("background_tasks_changed", {
    tasks: z.array(z.object({ task_id: z.string(), task_type: z.string(), ambient: z.boolean().optional() })),
  }),
]);
export type System = z.infer<typeof System>;

export const Line = z.discriminatedUnion("type", [
  Result,
  System,
  z.object({
    type: z.literal(["assistant", "user"]),
    /** Set on a subagent's lines. */
    parent_tool_use_id: z.string().nullable(),
    message: z.object({ content: z.array(Block) }),
  }),
  z.object({ type: z.literal("command_lifecycle"), command_uuid: z.string(), state: z.string() }),
  z.object({ type: z.literal("stream_event"), parent_tool_use_id: z.null(), event: StreamEvent }),
]);
export type Line = z.infer<typeof Line>;

const Field = z.string().optional().catch(undefined);

/** The fields that Berth reads, of any tool's input. */
export const ToolInput = z
  .object({
    command: Field,
    content: Field,
    description: Field,
    file_path: Field,
    isolation: Field,
    new_string: Field,
    notebook_path: Field,
    old_string: Field,
    pattern: Field,
    query: Field,
    skill: Field,
    url: Field,
    replace_all: z.unknown().optional(),
  })
  .catch({});
export type ToolInput = z.infer<typeof ToolInput>;
