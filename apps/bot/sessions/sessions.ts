// The one writer of session records. A change, its order and its notices reach the disk in one step.
import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { Redis } from "ioredis";
import { readJson } from "../../shared/json.ts";
import { Serial } from "../../shared/serial.ts";
import { orderKey, ordersChannel } from "../../shared/store/orders.ts";
import { newToken } from "../../shared/token.ts";
import { Batch } from "../batch.ts";
import { newSessionId } from "./ids.ts";
import type { Notice } from "./notices.ts";
import { type Birth, newSession, orderOf, Session } from "./session.ts";
import { type Input, transition } from "./transitions.ts";

const sessionKey = (id: string) => `berth:session:${id}`;
/** The sessions that are awake, being killed, or have a question open. Only these are kept in memory. */
const LIVE_KEY = "berth:sessions:live";
/** A chat's sessions, by when each was last active. */
const chatSessionsKey = (chat: number) => `berth:sessions:chat:${chat}`;

const isLive = (session: Session) =>
  session.sandbox !== null || session.killing !== null || session.questions.length > 0;

/** Adds a session's notices to the batch that stores its change. `others` are the chat's other live sessions. */
export type Announce = (session: Session, notices: Notice[], others: Session[], batch: Batch) => void;

export class Sessions extends EventEmitter<{ changed: [after: Session, before: Session] }> {
  readonly #redis: Redis;
  readonly #announce: Announce;
  readonly #live = new Map<string, Session>();
  readonly #serial = new Serial();

  constructor(redis: Redis, announce: Announce) {
    super();
    this.#redis = redis;
    this.#announce = announce;
  }

  async load(): Promise<void> {
    const sessions = await Promise.all((await this.#redis.smembers(LIVE_KEY)).map((id) => this.find(id)));
    for (const session of sessions) if (session) this.#live.set(session.id, session);
  }

  live(chat?: number): Session[] {
    return [...this.#live.values()].filter((session) => chat === undefined || session.chat === chat);
  }

  awake(id: string): Session | null {
    const session = this.#live.get(id);
    return session?.sandbox ? session : null;
  }

  async find(id: string): Promise<Session | null> {
    return this.#live.get(id) ?? readJson(Session, await this.#redis.get(sessionKey(id)));
  }

  async unusedId(): Promise<string> {
    const id = newSessionId();
    return (await this.find(id)) ? this.unusedId() : id;
  }

  /** A session is stored together with its first input. */
  begin(birth: Birth, input: Input, batch: Batch): Promise<void> {
    return this.#serial.run(birth.id, () => this.#change(newSession(birth, Date.now()), input, batch));
  }

  /** Commits the batch, with this input's writes added to it. */
  apply(id: string, input: Input, batch = new Batch(this.#redis)): Promise<void> {
    return this.#serial.run(id, async () => {
      const session = await this.find(id);
      await (session ? this.#change(session, input, batch) : batch.commit());
    });
  }

  async #change(before: Session, input: Input, batch: Batch): Promise<void> {
    const { id, chat, host } = before;
    const world = { now: Date.now(), commandId: randomUUID(), token: newToken(id) };
    const { session, notices } = transition(before, input, world);

    if (notices.length > 0) {
      const others = this.live(chat).filter((other) => other.id !== id);
      this.#announce(session, notices, others, batch);
    }
    if (!isDeepStrictEqual(session, before)) {
      batch.write("SET", sessionKey(id), JSON.stringify(session));
      batch.write(isLive(session) ? "SADD" : "SREM", LIVE_KEY, id);
      batch.write("ZADD", chatSessionsKey(chat), session.activeAt, id);
      if (!isDeepStrictEqual(orderOf(session), orderOf(before))) {
        batch.write("SET", orderKey(id), JSON.stringify(orderOf(session))).write("PUBLISH", ordersChannel(host), id);
      }
      batch.afterwards(() => {
        if (isLive(session)) this.#live.set(id, session);
        else this.#live.delete(id);
        this.emit("changed", session, before);
      });
    }
    await batch.commit();
  }
}
