// The transcript as a file. Markdown is for reading; JSON also has every tool's input and result.
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { TranscriptEntry } from "../engines/engine.ts";

const SPEAKERS = { user: "You", agent: "Agent", tool: "Agent", summary: "Summary of the above" };

function asCode(text: string): string {
  const ticks = "`".repeat(1 + Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length)));
  return `${ticks} ${text} ${ticks}`;
}

async function* asMarkdown(entries: AsyncIterable<TranscriptEntry>): AsyncGenerator<string> {
  yield "# Transcript\n";
  let speaker = "";
  for await (const entry of entries) {
    if (entry.type === "result") continue;
    const time = entry.at ? ` · ${entry.at.slice(0, 16).replace("T", " ")} UTC` : "";
    if (speaker !== SPEAKERS[entry.type]) yield `\n## ${SPEAKERS[entry.type]}${time}\n`;
    speaker = SPEAKERS[entry.type];
    yield entry.type === "tool"
      ? `\n- ${entry.words}${entry.detail ? `: ${asCode(entry.detail)}` : ""}\n`
      : `\n${entry.text}\n`;
  }
}

async function* asJson(entries: AsyncIterable<TranscriptEntry>): AsyncGenerator<string> {
  let gap = "\n";
  yield '{"version":1,"entries":[';
  for await (const entry of entries) {
    yield gap + JSON.stringify(entry);
    gap = ",\n";
  }
  yield "\n]}\n";
}

export function writeExport(entries: AsyncIterable<TranscriptEntry>, format: "md" | "json", to: string): Promise<void> {
  return pipeline((format === "md" ? asMarkdown : asJson)(entries), createWriteStream(to));
}
