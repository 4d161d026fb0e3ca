// Everything said in a chat waits here, on disk, and leaves in order and within the chat's flood budget.
import { EventEmitter, once } from "node:events";
import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import { messageOf } from "../../shared/errors.ts";
import type { Log } from "../../shared/log.ts";
import { Batch } from "../batch.ts";
import { Budget } from "../budget.ts";
import { type Deliver, judge } from "./deliver.ts";
import { type Content, Letter, type Subject } from "./letter.ts";
import { nextLetter } from "./priority.ts";

const OUTBOX_KEY = "berth:outbox";

interface Retry {
  letter: Letter;
  inMs: number;
}

interface Lane {
  letters: Letter[];
  budget: Budget;
  rouse?: () => void;
}

export class Outbox {
  readonly #redis: Redis;
  readonly #deliver: Deliver;
  readonly #log: Log;
  readonly #lanes = new Map<number, Lane>();
  readonly #departures = new EventEmitter<{ left: [] }>().setMaxListeners(0);
  #lastId = 0;
  #isClosed = false;
  /** Calls whose outcome is not on disk yet. */
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(redis: Redis, deliver: Deliver, log: Log) {
    this.#redis = redis;
    this.#deliver = deliver;
    this.#log = log;
  }

  async load(): Promise<void> {
    const letters = (await this.#redis.hvals(OUTBOX_KEY)).map((text) => Letter.parse(JSON.parse(text)));
    for (const letter of letters.toSorted((a, b) => a.id - b.id)) {
      this.#lastId = letter.id;
      this.#queue(letter);
    }
  }

  /** The letter leaves once the batch is committed. */
  post(batch: Batch, chat: number, content: Content, subject?: Subject): void {
    const letter = { id: ++this.#lastId, chat, subject, content };
    batch.write("HSET", OUTBOX_KEY, letter.id, JSON.stringify(letter));
    batch.afterwards(() => this.#queue(letter));
  }

  /** Resolves when the session has fewer than `most` letters waiting. */
  async roomFor(chat: number, session: string, most: number, signal: AbortSignal): Promise<void> {
    const waiting = () => this.#lanes.get(chat)?.letters.filter(({ subject }) => subject?.session === session) ?? [];
    while (waiting().length >= most) await once(this.#departures, "left", { signal });
  }

  /** Lets the calls under way finish, so that an upgrade repeats no message. The rest wait for the next bot. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#underWay);
  }

  holdsFile(path: string): boolean {
    const letters = [...this.#lanes.values()].flatMap((lane) => lane.letters);
    return letters.some(({ content }) => content.type === "file" && content.path === path);
  }

  #queue(letter: Letter): void {
    // Telegram allows a chat about one message a second, and short bursts.
    const lane = this.#lanes.get(letter.chat) ?? { letters: [], budget: new Budget(5, 1000) };
    this.#lanes.set(letter.chat, lane);
    if (lane.letters.push(letter) === 1) void this.#drain(lane);
    else lane.rouse?.();
  }

  async #drain(lane: Lane): Promise<void> {
    let overtaken = 0;
    while (!this.#isClosed) {
      const next = nextLetter(lane.letters, lane.budget.waitMs(performance.now(), 1) === 0, overtaken);
      if (!next) return;
      const waitMs = lane.budget.waitMs(performance.now(), next.reserve);
      if (waitMs > 0) {
        // A letter that comes meanwhile may go first.
        await new Promise<void>((resolve) => void setTimeout((lane.rouse = resolve), waitMs));
        continue;
      }
      await this.#send(next.letter, lane.budget);
      overtaken = next.letter === lane.letters[0] ? 0 : overtaken + 1;
      lane.letters.splice(lane.letters.indexOf(next.letter), 1);
      this.#departures.emit("left");
    }
  }

  /** Tries until Telegram has taken the letter or has refused it for good. */
  async #send(letter: Letter, budget: Budget): Promise<void> {
    for (let failures = 0, next: Retry | null = { letter, inMs: 0 }; next; failures++) {
      const waitMs = Math.max(next.inMs, budget.waitMs(performance.now()));
      if (waitMs > 0) await sleep(waitMs);
      if (this.#isClosed) return;
      budget.spend(performance.now());
      const attempt: Promise<Retry | null> = this.#attempt(next.letter, failures);
      this.#underWay.add(attempt);
      next = await attempt;
      this.#underWay.delete(attempt);
    }
    if (letter.content.type === "file") await rm(letter.content.path, { force: true });
  }

  async #attempt(letter: Letter, failures: number): Promise<Retry | null> {
    const batch = new Batch(this.#redis);
    try {
      await this.#deliver(letter, batch, failures);
    } catch (error) {
      this.#log.warn({ session: letter.subject?.session, cause: messageOf(error) }, "Telegram did not take a message");
      const verdict = judge(error, letter.content, failures);
      if ("retryInMs" in verdict) return { letter, inMs: verdict.retryInMs };
      if (verdict.instead) return { letter: { ...letter, content: verdict.instead }, inMs: 0 };
    }
    await batch.write("HDEL", OUTBOX_KEY, letter.id).commit();
    return null;
  }
}
