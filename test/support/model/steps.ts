import { ApiError } from "./errors.ts";
import type { Block, ModelRequest } from "./request.ts";

export type ToolCall = { kind: "tool"; name: string; input: object };
export type RawEvents = { kind: "raw"; events: (Block | Promise<unknown>)[] };
export type Failure = { kind: "fail"; error: ApiError; times: number };
export type Part = string | ToolCall | RawEvents;

/** What the model does with one request. An array is one response of several blocks. */
export type Step = Part | Part[] | Failure | ((request: ModelRequest) => Step | Promise<Step>);

/** A bare MCP name such as `ask_user` stands for the `mcp__<server>__ask_user` that the request offers. */
export const tool = (name: string, input: object = {}): ToolCall => ({ kind: "tool", name, input });

export const bash = (command: string, extraInput: object = {}) => tool("Bash", { command, ...extraInput });

/** Fails every request that reaches it. With `times`, fails that many and then goes on to the next step. */
export function fail(
  status: number,
  type?: string,
  message = "Scripted failure",
  { times = Infinity, headers = {} } = {},
): Failure {
  return { kind: "fail", error: new ApiError(status, message, type, headers), times };
}

/** Puts events in the stream as they are, as in `[rawEvents({ type: "novel" }), "Hello"]`. A promise pauses it. */
export const rawEvents = (...events: RawEvents["events"]): RawEvents => ({ kind: "raw", events });

/** Holds a turn open: `step(then)` settles `reached`, waits for `open()`, and then does `then`. */
export function gate() {
  const reached = Promise.withResolvers<ModelRequest>();
  const opened = Promise.withResolvers<void>();
  const step = (then: Step): Step => {
    return async (request) => {
      reached.resolve(request);
      await opened.promise;
      return then;
    };
  };
  return { step, reached: reached.promise, open: () => opened.resolve() };
}
