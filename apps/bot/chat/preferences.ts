// What has been set for each chat. A group is heard once it has any.
import type { Redis } from "ioredis";
import * as z from "zod";
import type { Batch } from "../batch.ts";

export const ChatMode = z.enum(["assistant", "handoff", "workspace"]);
export type ChatMode = z.infer<typeof ChatMode>;

export const Fact = z.enum(["model", "mode", "cost", "time", "context"]);
export type Fact = z.infer<typeof Fact>;

const Preference = z.object({
  chatMode: ChatMode.default("assistant"),
  isVerbose: z.boolean().default(false),
  footer: z.array(Fact).default(Fact.options),
  /** For new sessions. */
  model: z.string().optional(),
  effort: z.string().optional(),
});
export type Preference = z.infer<typeof Preference>;

const PREFERENCES_KEY = "berth:preferences";
const DEFAULTS = Preference.parse({});

export class Preferences {
  readonly #redis: Redis;
  /** Only what was set is kept, so a default that changes reaches the rest. */
  readonly #chats = new Map<number, Partial<Preference>>();

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async load(): Promise<void> {
    for (const [chat, text] of Object.entries(await this.#redis.hgetall(PREFERENCES_KEY))) {
      const stored = z.record(z.string(), z.unknown()).parse(JSON.parse(text));
      const known = Object.entries(Preference.parse(stored)).filter(([name]) => name in stored);
      this.#chats.set(Number(chat), Object.fromEntries(known));
    }
  }

  has(chat: number): boolean {
    return this.#chats.has(chat);
  }

  of(chat: number): Preference {
    return { ...DEFAULTS, ...this.#chats.get(chat) };
  }

  set(batch: Batch, chat: number, change: Partial<Preference>): void {
    const changed = { ...this.#chats.get(chat), ...change };
    batch.write("HSET", PREFERENCES_KEY, chat, JSON.stringify(changed));
    batch.afterwards(() => this.#chats.set(chat, changed));
  }
}
