// Claude Code as an engine: one long-lived process, driven through the Agent SDK.
import type { UUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { PassThrough } from "node:stream";
import type { Query, SDKUserMessage } from "@anthropic-ai/claude-agent-sdk/core";
import { messageOf } from "../../../shared/errors.ts";
import type { Engine, EngineSetup, Words } from "../engine.ts";
import { Conversation } from "./conversation.ts";
import { launch } from "./launch.ts";
import { Turns } from "./turns.ts";

/** The SDK takes this option, but its types leave it out. */
type Interruptible = { interrupt(options: { cancelQueued: boolean }): Promise<unknown> };

export const loadSdk = () => import("@anthropic-ai/claude-agent-sdk/core");

function userMessage(id: string, { text, images }: Words): SDKUserMessage {
  const pictures = images.map(
    ({ mediaType, base64 }) =>
      ({ type: "image", source: { type: "base64", media_type: mediaType, data: base64 } }) as const,
  );
  return {
    type: "user",
    uuid: id as UUID,
    parent_tool_use_id: null,
    message: { role: "user", content: images.length > 0 ? [...pictures, { type: "text", text }] : text },
    // Otherwise the CLI would take it for one of its own commands.
    ...(text.trimStart().startsWith("/") && { client_composed: true }),
  };
}

export async function startClaude(setup: EngineSetup): Promise<Engine> {
  const conversation = new Conversation(setup.volume);
  let stderr = "";

  async function open(resumes: boolean): Promise<{ claude: Query; input: PassThrough }> {
    const { id, model } = conversation.saved;
    const input = new PassThrough({ objectMode: true });
    const flags = [resumes ? `--resume=${id}` : `--session-id=${id}`, ...(model ? [`--model=${model}`] : [])];
    const options = launch(setup, flags, (text) => (stderr = (stderr + text).slice(-500)));
    const claude = (await loadSdk()).query({ prompt: input, options });
    await claude.initializationResult();
    return { claude, input };
  }

  function openAfresh(): ReturnType<typeof open> {
    if (conversation.saved.hasBegun) setup.emit({ type: "history-lost" });
    conversation.startAfresh();
    return open(false);
  }

  const { claude, input } = conversation.hasTranscript()
    ? await open(true).catch((error: unknown) => {
        if (!/No conversation found|Failed to resume/i.test(messageOf(error) + stderr)) throw error;
        return openAfresh();
      })
    : await openAfresh();

  const turns = new Turns();
  const progress = new EventEmitter<{ line: [] }>();
  async function until(isSo: () => boolean): Promise<void> {
    while (!isSo()) await once(progress, "line");
  }

  void (async () => {
    try {
      for await (const message of claude) {
        for (const event of turns.read(message)) {
          if (event.type === "turn-ended" && !conversation.saved.hasBegun) conversation.update({ hasBegun: true });
          setup.emit(event);
        }
        progress.emit("line");
      }
      setup.emit({ type: "exited", reason: "Claude Code ended." });
    } catch (error) {
      setup.emit({ type: "exited", reason: `${messageOf(error)} ${stderr}` });
    }
  })();

  return {
    capabilities: { images: true },
    isRunning: () => turns.isRunning,
    async prompt(id, words) {
      turns.prompts.set(id, "sent");
      input.write(userMessage(id, words));
      // An interrupt that follows must find the prompt in the CLI's queue.
      await until(() => turns.prompts.get(id) !== "sent");
    },
    unread: () => [...turns.prompts.values()].filter((state) => state !== "started").length,
    async setModel(model) {
      await claude.setModel(model);
      conversation.update({ model });
    },
    async interrupt(id) {
      const doomed = turns.background.filter(({ isShell }) => !isShell || !turns.isRunning);
      await Promise.allSettled(doomed.map((task) => claude.stopTask(task.id)));
      await (claude as Interruptible).interrupt({ cancelQueued: true });
      await until(() => !turns.isRunning);
      setup.emit({ type: "read", prompts: [id] });
    },
  };
}
