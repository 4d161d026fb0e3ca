import type { IncomingHttpHeaders } from "node:http";

export type Block = { type: string } & Record<string, any>;
export type Turn = { role: string; content: string | Block[] };
export type Body = { model: string; messages: Turn[] } & Record<string, any>;
export type ModelRequest = ReturnType<typeof describeRequest>;

export const blocksOf = (content: string | Block[] = []): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

/** The blocks of some turns, with each tool result opened into its own. */
export const leavesOf = (turns: Turn[]) =>
  turns
    .flatMap((turn) => blocksOf(turn.content))
    .flatMap((block) => (block.type === "tool_result" ? blocksOf(block.content) : [block]));

const textOf = (blocks: Block[]) => blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");

// The CLI follows the first prompt with pages of its own prose in a system turn, where any word could pass for a marker.
const isUserSide = ({ role, content }: Turn) =>
  role === "user" || (role === "system" && !textOf(blocksOf(content)).startsWith("# Environment"));

/** A request in the terms that tests ask about. */
export function describeRequest(path: string, headers: IncomingHttpHeaders, body: Body) {
  const { messages } = body;
  const newest = messages.slice(messages.findLastIndex((turn) => turn.role === "assistant") + 1);
  const toolResults = newest
    .flatMap((turn) => blocksOf(turn.content))
    .filter((block) => block.type === "tool_result")
    .map((block) => ({ text: textOf(blocksOf(block.content)), isError: block.is_error === true }));
  const tools: Block[] = body.tools ?? [];
  return {
    path,
    headers,
    body,
    model: body.model,
    at: performance.now(),
    /** Only the agent's main loop offers tools of its own. Probes, titles and summaries are side requests. */
    isSide: body.max_tokens === 1 || path.includes("/count_tokens") || !tools.some((tool) => tool.input_schema),
    system: textOf(blocksOf(body.system)),
    tools: tools.map((tool): string => tool.name),
    text: textOf(leavesOf(messages)),
    userText: textOf(leavesOf(messages.filter(isUserSide))),
    lastText: textOf(leavesOf(newest)),
    images: leavesOf(messages)
      .filter((block) => block.type === "image")
      .map(({ source }) => ({ mediaType: source.media_type, bytes: Buffer.from(source.data ?? "", "base64") })),
    toolResults,
    result: toolResults[0],
  };
}
