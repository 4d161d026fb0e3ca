import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";

// With a client that fails and an engine named in DOCKER_HOST, the script stops at its first step after the settings.
const PAST_SETTINGS = /No Docker engine answers|Install or start Docker/;
const PLAIN = ["bash", "scripts/start.sh"];
const IN_TERMINAL =
  process.platform === "darwin"
    ? ["script", "-q", "/dev/null", ...PLAIN]
    : ["script", "-qec", PLAIN.join(" "), "/dev/null"];

let clone: string;

beforeEach(async () => {
  clone = await mkdtemp(join(tmpdir(), "berth-start-"));
  await cp(join(import.meta.dirname, "../../scripts"), join(clone, "scripts"), { recursive: true });
  await mkdir(join(clone, "bin"));
  await writeFile(join(clone, "bin/docker"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  return () => rm(clone, { recursive: true });
});

function start([command = "", ...args]: string[], settings: Record<string, string> = {}) {
  const env = { PATH: `${clone}/bin:/usr/bin:/bin`, HOME: clone, DOCKER_HOST: `unix://${clone}/none`, ...settings };
  const child = spawn(command, args, { cwd: clone, env });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk: Buffer) => (output += chunk.toString()));
  return {
    ended: once(child, "close").then(() => ({ status: child.exitCode, output })),
    async answer(prompt: RegExp, text: string) {
      await vi.waitFor(() => expect(output).toMatch(prompt), 10_000);
      child.stdin.write(`${text}\n`);
    },
  };
}

test("with no terminal, one line names every missing setting", async () => {
  const { status, output } = await start(PLAIN).ended;

  expect(status).toBe(1);
  expect(output).toMatch(/^.*TG_BOT_TOKEN, TG_USER_ID, ANTHROPIC_API_KEY.*\n$/);
});

test("an empty value counts as unset, however it is written", async () => {
  await writeFile(join(clone, ".env"), `TG_BOT_TOKEN=1:a\nTG_BOT_TOKEN=""\r\n# TG_USER_ID=7\nTG_USER_ID= \r\n`);

  const { output } = await start(PLAIN, { TG_USER_ID: "", ANTHROPIC_AUTH_TOKEN: "dummy" }).ended;

  expect(output).toContain("TG_BOT_TOKEN, TG_USER_ID.");
});

test("a .env from Windows is read", async () => {
  const lines = [`\uFEFFTG_BOT_TOKEN="1:a"`, "export TG_USER_ID = 7 # me", "CLAUDE_CODE_OAUTH_TOKEN='dummy'"];
  await writeFile(join(clone, ".env"), lines.join("\r\n"));

  const { output } = await start(PLAIN, { TG_BOT_TOKEN: "" }).ended;

  expect(output).toMatch(PAST_SETTINGS);
});

test("in a terminal it asks for what is missing, hides secrets and keeps the rest of .env", async () => {
  const file = join(clone, ".env");
  await writeFile(file, "# mine\nTG_BOT_TOKEN=\nWORKER_SLOTS=3", { mode: 0o644 });

  const run = start(IN_TERMINAL);
  await run.answer(/@BotFather.*Bot token/s, "123:dummy-bot");
  await run.answer(/Your Telegram id/, "@me");
  await run.answer(/not a @username.*Your Telegram id/s, "42");
  await run.answer(/API key or token/, "dummy-key");
  const { output } = await run.ended;

  expect(output).toMatch(PAST_SETTINGS);
  expect(output).not.toContain("dummy");
  expect(await readFile(file, "utf8")).toBe(
    "# mine\nWORKER_SLOTS=3\nTG_BOT_TOKEN='123:dummy-bot'\nTG_USER_ID='42'\nANTHROPIC_API_KEY='dummy-key'\n",
  );
  expect((await stat(file)).mode & 0o777).toBe(0o600);
});

test("a subscription token is saved under its own name, and the shell's settings are not saved", async () => {
  const run = start(IN_TERMINAL, { TG_BOT_TOKEN: "1:a", TG_USER_ID: "7" });
  await run.answer(/API key or token/, "sk-ant-oat01-dummy");
  await run.ended;

  expect(await readFile(join(clone, ".env"), "utf8")).toBe("CLAUDE_CODE_OAUTH_TOKEN='sk-ant-oat01-dummy'\n");
});
