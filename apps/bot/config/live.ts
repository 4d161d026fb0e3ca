// The config as it stands. A broken file changes nothing, after a restart either.
import { EventEmitter } from "node:events";
import { readFile, stat } from "node:fs/promises";
import type { Redis } from "ioredis";
import { codeOf, messageOf, Refusal } from "../../shared/errors.ts";
import { MB } from "../../shared/limits.ts";
import { parseConfig } from "./parse.ts";
import type { Config } from "./schema.ts";

/** The last good text, and what the owner was last told is wrong. */
const CONFIG_KEY = "berth:config";

type Reading = { source: string } | { trouble: string };

async function read(path: string): Promise<Reading> {
  try {
    if ((await stat(path)).size > MB) throw new Refusal("It is over 1 MB.");
    return { source: new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path)) };
  } catch (error) {
    if (codeOf(error) === "ENOENT") return { source: "" };
    return { trouble: error instanceof TypeError ? "It is not UTF-8. Save it as that." : messageOf(error) };
  }
}

export class LiveConfig extends EventEmitter<{ changed: [] }> {
  now: Config = parseConfig("");
  readonly #redis: Redis;
  readonly #path: string;
  readonly #tellOwner: (text: string) => Promise<void>;
  #seen = "";
  #taken = "";

  constructor(redis: Redis, path: string, tellOwner: (text: string) => Promise<void>) {
    super();
    this.#redis = redis;
    this.#path = path;
    this.#tellOwner = tellOwner;
  }

  async load(): Promise<void> {
    this.now = parseConfig((await this.#redis.hget(CONFIG_KEY, "source")) ?? "");
    await this.review();
    await this.review();
  }

  /** An editor empties a file before it writes it, so a text counts only when it is seen twice in a row. */
  async review(): Promise<void> {
    const reading = await read(this.#path);
    const [earlier, seen] = [this.#seen, JSON.stringify(reading)];
    this.#seen = seen;
    if (seen !== earlier || seen === this.#taken) return;
    const trouble = "source" in reading ? await this.#take(reading.source) : reading.trouble;
    this.#taken = seen;

    if (trouble === ((await this.#redis.hget(CONFIG_KEY, "trouble")) ?? "")) return;
    await this.#tellOwner(
      trouble
        ? `config/berth.toml was not taken, so the last good settings stay.\n\n${trouble}`
        : "config/berth.toml is good again, and in force.",
    );
    await this.#redis.hset(CONFIG_KEY, { trouble });
  }

  async #take(source: string): Promise<string> {
    try {
      this.now = parseConfig(source);
    } catch (error) {
      return messageOf(error);
    }
    await this.#redis.hset(CONFIG_KEY, { source });
    this.emit("changed");
    return "";
  }
}
