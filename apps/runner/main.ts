import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../shared/errors.ts";
import { GATEWAY_URL, SANDBOX_HOME, SANDBOX_SCAFFOLD } from "../shared/protocol.ts";
import { Serial } from "../shared/serial.ts";
import { loadSdk, startClaude } from "./engines/claude/claude.ts";
import type { Engine } from "./engines/engine.ts";
import { Inbox } from "./inbox.ts";
import { Journal } from "./journal.ts";
import { Link } from "./link.ts";
import { listenForTools, loadMcp } from "./loopback.ts";
import { createOutgoing } from "./outgoing/outgoing.ts";
import { Permissions } from "./permissions/permissions.ts";
import { Questions } from "./questions.ts";
import { createRelay } from "./relay.ts";
import { takeSettings } from "./settings.ts";
import { createTransfers } from "./transfers.ts";
import { createUploads } from "./uploads.ts";
import { openVolume, writeSeal } from "./volume.ts";
import { windDownWhenAlone } from "./wind-down.ts";

// Agents restart their dev servers with `pkill node` and the like.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
// The worker passes this last line on to the user.
process.on("uncaughtException", (error) => {
  console.error(messageOf(error).replace(/\s+/g, " "));
  process.exit(1);
});

async function main(): Promise<void> {
  const settings = takeSettings(process.env);
  const { BERTH_RUN: run, BERTH_TOKEN: token, CLAUDE_CODE_OAUTH_TOKEN: subscriptionToken } = settings;
  const volume = openVolume(SANDBOX_HOME, SANDBOX_SCAFFOLD);
  const journal = new Journal(join(volume.state, "journal.jsonl"), run);
  const link = new Link(GATEWAY_URL, token, journal);
  const transfers = createTransfers(GATEWAY_URL, token);
  const outgoing = createOutgoing(volume, link, transfers);
  const questions = new Questions(journal);
  const permissions = new Permissions(questions, journal);

  const engine = Promise.withResolvers<Engine>();
  const inbox = new Inbox({
    engine: engine.promise,
    journal,
    questions,
    permissions,
    uploads: createUploads(volume.uploads, transfers),
    runErrand: async (job) =>
      (await import("./errands/errands.ts")).runErrand(job, { volume, engine: engine.promise, transfers }),
  });
  const serial = new Serial();
  const sendFolder = async () => (await import("./outgoing/folder.ts")).sendFolder(volume, outgoing, link);
  // The agent can change the folder while it is read. What is missed then goes after the next answer.
  const afterAnswer = () => void (existsSync(volume.outbox) && serial.run("outbox", sendFolder).catch(() => {}));
  const toolsUrl = await listenForTools(() => ({ outgoing, permissions, inbox }));
  const emit = createRelay({ journal, inbox, outgoing, link, permissions, afterAnswer });
  engine.resolve(startClaude({ volume, gateway: GATEWAY_URL, token, subscriptionToken, toolsUrl, permissions, emit }));

  link.on("welcome", (sleptMs) => inbox.welcome(sleptMs));
  link.on("rules", (rules) => inbox.follow(rules));
  link.on("command", (command) => inbox.receive(command));
  link.on("seal", (seal) => writeSeal(volume, seal));
  link.dial();
  // The agent will ask for its tools when it has started, and meanwhile there is nothing else to do.
  setImmediate(() => void loadMcp());
  windDownWhenAlone(settings.BERTH_WIND_DOWN_MS, { link, journal, questions, engine: await engine.promise });
}

// The image is built with one run that only loads the code, to cache it compiled.
void (process.argv.includes("--load-only") ? Promise.all([loadSdk(), loadMcp()]) : main());
