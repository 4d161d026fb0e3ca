// Claude Code as an engine: one long-lived process, driven through the Agent SDK.
import { randomUUID, type UUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Query, SDKUserMessage } from "@anthropic-ai/claude-agent-sdk/core";
import { messageOf } from "../../../shared/errors.ts";
import type { Mode } from "../../../shared/rules.ts";
import type { Engine, EngineSetup, Words } from "../engine.ts";
import { readCatalog, skillsStamp } from "./catalog.ts";
import { Conversation } from "./conversation.ts";
import { launch } from "./launch.ts";
import { Line } from "./lines.ts";
import { rehearse } from "./rehearsal.ts";
import { Turns } from "./turns.ts";
import { Watcher } from "./watcher.ts";

/** The SDK has these, but its types leave them out. */
interface Unlisted {
  interrupt(options: { cancelQueued: boolean }): Promise<unknown>;
  cancelAsyncMessage(id: string): Promise<boolean>;
  applyFlagSettings(settings: { effortLevel: string | null }): Promise<void>;
}

/** A server that hangs goes on connecting beside the turn. */
const RECONNECT_MS = 3000;
/** After the first request of a session that was woken for one. */
const REHEARSE_MS = 200;

export const loadSdk = () => import("@anthropic-ai/claude-agent-sdk/core");

function userMessage(id: string, { images, command, ...words }: Words): SDKUserMessage {
  const text = command ? `/${command} ${words.text}`.trim() : words.text;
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
    ...(!command && text.trimStart().startsWith("/") && { client_composed: true }),
  };
}

export async function startClaude(setup: EngineSetup): Promise<Engine> {
  const conversation = new Conversation(setup.volume);
  let stderr = "";

  async function open(resumes: boolean): Promise<{ claude: Query; input: PassThrough }> {
    const { id, model, effort } = conversation.saved;
    const input = new PassThrough({ objectMode: true });
    const flags = [
      resumes ? `--resume=${id}` : `--session-id=${id}`,
      ...(model ? [`--model=${model}`] : []),
      ...(effort ? [`--effort=${effort}`] : []),
    ];
    const options = launch(setup, flags, (text) => (stderr = (stderr + text).slice(-500)));
    const claude = (await loadSdk()).query({ prompt: input, options });
    await claude.initializationResult();
    return { claude, input };
  }

  function openAfresh(): ReturnType<typeof open> {
    if (conversation.saved.hasBegun) setup.emit({ type: "history-lost" });
    conversation.moveOn();
    return open(false);
  }

  const { claude, input } = conversation.hasTranscript()
    ? await open(true).catch((error: unknown) => {
        if (!/No conversation found|Failed to resume/i.test(messageOf(error) + stderr)) throw error;
        return openAfresh();
      })
    : await openAfresh();

  const unlisted = claude as unknown as Unlisted;
  const [turns, watcher] = [new Turns(), new Watcher()];
  const stream = new EventEmitter<{ line: [] }>();
  let mode: Mode = "auto";
  let stamp = skillsStamp(setup.volume);
  /** The CLI answers its `/clear` with a turn, which is none of the user's. */
  let clearing: string | null = null;

  async function until(isSo: () => boolean): Promise<void> {
    while (!isSo()) await once(stream, "line");
  }

  async function catalog({ reloads }: { reloads: boolean }) {
    if (reloads) await claude.reloadSkills().catch(() => {});
    const latest = await readCatalog(claude);
    setup.emit({ type: "catalog", catalog: latest });
    return latest;
  }

  function noticeSkills(): void {
    if (stamp !== (stamp = skillsStamp(setup.volume))) void catalog({ reloads: true });
  }

  function follow(line: Line): void {
    const system = line.type === "system" ? line : null;
    if (system?.subtype === "init" && system.session_id !== conversation.saved.id) {
      conversation.moveOn(system.session_id);
      setup.emit({ type: "forgot" });
    }
    if (system?.subtype === "commands_changed") void catalog({ reloads: false });
    const isOwn = line.type === "result" && line.user_message_uuids.includes(clearing ?? "");
    if (isOwn) clearing = null;

    for (const event of turns.read(line)) {
      if (event.type === "turn-ended" && !conversation.saved.hasBegun) conversation.update({ hasBegun: true });
      setup.emit(isOwn && event.type === "turn-ended" ? { ...event, outcome: "empty" } : event);
    }
    watcher.read(line);
    setup.emit({ type: "progress", latest: watcher.latest });
    if (line.type === "result") setImmediate(noticeSkills);
  }

  void catalog({ reloads: false });
  setTimeout(rehearse, REHEARSE_MS);
  void (async () => {
    try {
      for await (const message of claude) {
        const line = Line.safeParse(message).data;
        if (line) follow(line);
        stream.emit("line");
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
      if (!turns.isRunning && turns.failedServers.length > 0) {
        const attempts = turns.failedServers.map((name) => claude.reconnectMcpServer(name));
        await Promise.race([Promise.allSettled(attempts), sleep(RECONNECT_MS)]);
      }
      turns.prompts.set(id, "sent");
      input.write(userMessage(id, words));
      // An interrupt that follows must find the prompt in the CLI's queue.
      await until(() => turns.prompts.get(id) !== "sent");
    },
    unread: () => [...turns.prompts.values()].filter((state) => state !== "started").length,
    withdraw: async (id) => turns.prompts.get(id) === "queued" && unlisted.cancelAsyncMessage(id),
    async setModel(model) {
      await claude.setModel(model);
      conversation.update({ model });
    },
    // Plan mode is set for the CLI's instructions; a flag at the start would be ignored. The commands inside a skill's
    // text pass no hook, so they run only where nothing needs to be asked.
    async setMode(wanted) {
      if (wanted === mode) return;
      mode = wanted;
      await Promise.all([
        claude.setPermissionMode(mode === "plan" ? "plan" : "bypassPermissions"),
        claude.applyFlagSettings({ disableSkillShellExecution: mode !== "auto" }),
      ]);
    },
    async setEffort(wanted) {
      const effort = wanted === "default" ? undefined : wanted;
      if (effort === conversation.saved.effort) return;
      await unlisted.applyFlagSettings({ effortLevel: effort ?? null });
      conversation.update({ effort });
    },
    async startAfresh() {
      clearing = randomUUID();
      input.write(userMessage(clearing, { command: "clear", text: "", images: [] }));
      await until(() => clearing === null);
    },
    commands: async () => (await catalog({ reloads: true })).commands,
    async *transcript() {
      yield* (await import("./transcript.ts")).readTranscripts(conversation.transcripts);
    },
    async interrupt(id) {
      const doomed = turns.background.filter(({ isShell }) => !isShell || !turns.isRunning);
      await Promise.allSettled(doomed.map((task) => claude.stopTask(task.id)));
      await unlisted.interrupt({ cancelQueued: true });
      await until(() => !turns.isRunning);
      setup.emit({ type: "read", prompts: [id] });
    },
  };
}
