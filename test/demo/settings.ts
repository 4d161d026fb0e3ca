import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import type { Env } from "../support/project.ts";

const CREDENTIALS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];

export const FAKE_TELEGRAM = {
  TG_BOT_TOKEN: "7000000001:demo-token-for-the-fake-telegram-000",
  TG_USER_ID: "1001",
  TG_API_ROOT: "http://telegram:8081",
};

const DUMMY_KEY = "demo-key-for-the-scripted-model";

export const SCRIPTED_MODEL = {
  ANTHROPIC_API_KEY: DUMMY_KEY,
  ANTHROPIC_BASE_URL: "http://model:8082",
  SCRIPTED_MODEL_KEY: DUMMY_KEY,
};

/** The user's own model settings, or undefined if they hold no credential. As in Compose, the shell wins over .env. */
export function liveModel(shell: Env, envFile: string): Env | undefined {
  const all = { ...(existsSync(envFile) && parseEnv(readFileSync(envFile, "utf8"))), ...shell };
  if (!CREDENTIALS.some((name) => all[name])) return undefined;
  return Object.fromEntries([...CREDENTIALS, "ANTHROPIC_BASE_URL"].map((name) => [name, all[name]]));
}
