// The demo's part outside Docker: starts the stack and the chat's container, and removes them however the chat ends.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readdir, rmdir } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { composeProject, ROOT } from "../support/project.ts";
import { until } from "../support/until.ts";
import { FAKE_TELEGRAM, liveModel, SCRIPTED_MODEL } from "./settings.ts";

function refuse(line: string): never {
  console.error(line);
  process.exit(1);
}

const args = process.argv.slice(2);
if (args.some((arg) => arg !== "--live")) refuse("Usage: npm run demo [-- --live]");
const model = args.includes("--live") ? liveModel(process.env, join(ROOT, ".env")) : SCRIPTED_MODEL;
if (!model) refuse("--live needs ANTHROPIC_API_KEY, in the shell or in .env. Without --live, the demo needs no key.");

const name = `berth-demo-${randomBytes(4).toString("hex")}`;
const filesDir = await mkdtemp(join(tmpdir(), "berth-demo-"));
const project = composeProject(name, ["test/demo/compose.yaml"], {
  ...FAKE_TELEGRAM,
  ...model,
  DEMO_FILES_DIR: filesDir,
  // A folder with no berth.toml.
  CONFIG_DIR: "./test/demo",
});

// The handlers stay on, so that a second Ctrl-C cannot cut the clean-up short.
const ending = Promise.withResolvers<number>();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => ending.resolve(128 + constants.signals[signal]));
}
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => ending.resolve(1));
let ended = false;

console.log(`Starting Berth as the Compose project ${name}.`);
const terminal = process.stdin.isTTY && process.stdout.isTTY ? [] : ["-T"];
const chat = spawn(
  "docker",
  [...project.composeArgs, "--progress", "quiet", "run", "--use-aliases", ...terminal, "chat"],
  {
    env: project.env,
    stdio: "inherit",
  },
);
const chatClosed = once(chat, "close").then(([code]) => ending.resolve(code ?? 1));

/** The chat's container is Telegram to the bot, so it comes first. */
async function startServices() {
  await until(async () => ended || (await project.list(["ps"], `com.docker.compose.project=${name}`)).length > 0);
  if (!ended) await project.compose("up", "--detach", "--no-build", "--wait");
}

const started = startServices().catch(async (error) => {
  if (ended) return;
  console.error(`Berth did not start.\n${await project.compose("logs", "--no-color", "--tail", "10").catch(() => "")}`);
  console.error(error.message);
  ending.resolve(1);
});

process.exitCode = await ending.promise;
ended = true;
// The first removal ends any Compose command that is still at work, and the second takes what that made meanwhile.
await Promise.all([project.remove().catch(() => {}), started]);
chat.kill();
await chatClosed;
await project.remove();
console.log("Removed the demo's containers, networks and volumes.");
if ((await readdir(filesDir)).length > 0) console.log(`The files that you were sent are in ${filesDir}`);
else await rmdir(filesDir);
