import type { IncomingHttpHeaders } from "node:http";
import { readImageHeader } from "../image.ts";
import { ApiError } from "./errors.ts";
import { type Block, blocksOf, type Body, leavesOf, type Turn } from "./request.ts";

const MB = 1024 * 1024;
const invalid = (message: string) => new ApiError(400, message);

export function checkHeaders(headers: IncomingHttpHeaders, credentials: string[]) {
  const key = headers["x-api-key"];
  const bearer = headers.authorization?.replace(/^Bearer /, "");
  if (!key && !bearer) throw new ApiError(401, "x-api-key header is required");
  if (key && !credentials.includes(String(key))) throw new ApiError(401, "invalid x-api-key");
  if (bearer && !credentials.includes(bearer)) throw new ApiError(401, "Invalid bearer token");
  if (!headers["anthropic-version"]) throw invalid("anthropic-version: header is required");
}

export function parseBody(bytes: Buffer): Body {
  if (bytes.length > 32 * MB) throw new ApiError(413, "Request exceeds the maximum size");
  let body;
  try {
    body = JSON.parse(bytes.toString(), (_, value) => {
      if (typeof value === "string" && !value.isWellFormed()) throw new Error("no low surrogate in string");
      return value;
    });
  } catch (error) {
    throw invalid(`The request body is not valid JSON: ${(error as Error).message}`);
  }
  if (typeof body?.model !== "string") throw invalid("model: Field required");
  if (!Array.isArray(body.messages)) throw invalid("messages: Field required");
  return body;
}

export function checkBody({ model, messages, max_tokens }: Body, { counting = false }) {
  if (!model.startsWith("claude-") || model.includes("nonesuch")) throw new ApiError(404, `model: ${model}`);
  if (!counting && !(max_tokens >= 1)) throw invalid("max_tokens: Field required");
  if (messages.length === 0) throw invalid("messages: at least one message is required");
  for (const [index, { role, content }] of messages.entries()) {
    if (!["user", "assistant", "system"].includes(role)) throw invalid(`messages: Unexpected role "${role}"`);
    if (role === "user" && !content?.length)
      throw invalid(`messages.${index}: all messages must have non-empty content`);
    if (blocksOf(content).some((block) => block.type === "text" && !block.text?.trim())) {
      throw invalid("messages: text content blocks must contain non-whitespace text");
    }
  }
  for (const block of leavesOf(messages)) if (block.type === "image") checkImage(block);
  checkToolPairs(messages);
}

/** Each tool call is answered once, before the assistant speaks again. */
function checkToolPairs(messages: Turn[]) {
  const open = new Set<string>();
  const expectNoneOpen = () => {
    if (open.size === 0) return;
    throw invalid(
      `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...open].join(", ")}`,
    );
  };
  for (const [index, { role, content }] of messages.entries()) {
    if (role === "assistant" && messages[index - 1]?.role !== "assistant") expectNoneOpen();
    for (const block of blocksOf(content)) {
      if (block.type === "tool_use") open.add(block.id);
      else if (block.type === "tool_result" && !open.delete(block.tool_use_id)) {
        throw invalid(`unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}`);
      } else if (block.type !== "tool_result" && role !== "assistant") expectNoneOpen();
    }
  }
  expectNoneOpen();
}

function checkImage({ source }: Block) {
  if (source.type !== "base64") return;
  if (source.data.length > 5 * MB)
    throw invalid(`image exceeds 5 MB maximum: ${source.data.length} bytes > ${5 * MB} bytes`);
  const image = readImageHeader(Buffer.from(source.data, "base64"));
  if (!image) throw invalid("Could not process image");
  if (image.mediaType !== source.media_type) {
    throw invalid(`Image does not match the provided media type ${source.media_type}`);
  }
  if (Math.max(image.width, image.height) > 8000) {
    throw invalid("At least one of the image dimensions exceed max allowed size: 8000 pixels");
  }
}
