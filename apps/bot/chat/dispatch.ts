// Finds the session that a user means, and hands it their message.
import type { Redis } from "ioredis";
import { Refusal } from "../../shared/errors.ts";
import { oneLine } from "../../shared/words.ts";
import type { Registry } from "../hosts/registry.ts";
import type { Spares } from "../hosts/spares.ts";
import type { Subject } from "../outbox/letter.ts";
import type { MessageIndex } from "../outbox/messages.ts";
import type { Places } from "../outbox/places.ts";
import { isSessionId } from "../sessions/ids.ts";
import type { UserMessage } from "../sessions/prompts.ts";
import type { Recovery } from "../sessions/recovery.ts";
import { type Birth, newSession, type Session } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { Exchange, Said } from "./exchange.ts";
import { tag } from "./footer.ts";
import { withdrawOffer } from "./offers.ts";
import { idIn } from "./parse.ts";
import type { Preferences } from "./preferences.ts";
import { type ChatRecord, readChat, writeChat } from "./record.ts";

export const TITLE_CHARS = 60;
export const NO_SESSION = "There is no current session. Send a task to start one, or pick one from /history.";

/** The owner, in their private chat. */
export const isOwners = ({ isOwner, chat }: Exchange) => isOwner && chat > 0;

interface Parts {
  redis: Redis;
  sessions: Sessions;
  index: MessageIndex;
  places: Places;
  preferences: Preferences;
  recovery: Recovery;
  spares: Spares;
  registry: Registry;
}

export function createDispatch({ redis, sessions, index, places, preferences, recovery, spares, registry }: Parts) {
  const isWorkspace = (chat: number) => preferences.of(chat).chatMode === "workspace";

  /** Settles where a session speaks: where it was spoken to, or in a topic of its own. */
  async function seat(
    exchange: Exchange,
    { id, title }: Birth,
    origin?: number,
    { opens = false } = {},
  ): Promise<void> {
    const { chat, topic, batch } = exchange;
    if (!isWorkspace(chat)) return places.put(batch, chat, id, topic);
    const own = await places.ownTopicOf(chat, id);
    const adopts = !own && topic && !(await places.ownerOf(chat, topic));
    if (adopts) places.put(batch, chat, id, topic, { isOwn: true });
    if (adopts ? await places.isUnnamed(chat, topic) : opens && !own)
      exchange.post({ type: "topic", name: title, opens: !adopts }, { session: id });
    if (origin && !adopts && (own ? own !== topic : opens))
      exchange.post({ type: "react", message: origin, emoji: "👌" });
  }

  async function turnTo(exchange: Exchange, record: ChatRecord): Promise<void> {
    const { offerFor } = await readChat(redis, exchange);
    if (offerFor) withdrawOffer(exchange, offerFor);
    writeChat(exchange.batch, exchange, record);
  }

  async function address(
    exchange: Exchange,
    session: Birth | Session,
    { origins = [] }: UserMessage,
    more: ChatRecord,
  ): Promise<void> {
    const { chat, batch } = exchange;
    if (registry.isSubscribed && !isOwners(exchange))
      throw new Refusal(
        "This Berth runs on its owner's Claude subscription, which only they may use, in private. For other users and groups it needs an API key.",
      );
    await turnTo(exchange, { current: session.id, toldAt: Date.now(), ...more });
    for (const origin of origins) index.writeSubject(batch, chat, origin, { session: session.id });
    await seat(exchange, session, origins[0], { opens: !("run" in session) });
  }

  /** A chat reaches its own sessions only. */
  async function find(chat: number, id: string): Promise<Session> {
    const session = (await sessions.find(id)) ?? (await recovery.settled().then(() => sessions.find(id)));
    if (session?.chat !== chat) throw new Refusal(`I know no session ${tag(id)}. Start another with /new.`);
    if (session.standing === "deleted") throw new Refusal(`${tag(id)} was deleted. Start another with /new.`);
    return session;
  }

  /** As `find`, but from their own chat the owner can look at any session, and stop it. */
  async function oversee(exchange: Exchange, id: string): Promise<Session> {
    return find((isOwners(exchange) && (await sessions.find(id))?.chat) || exchange.chat, id);
  }

  /** The session whose topic this is, else the one last addressed here. */
  async function current(
    { chat, topic }: Exchange,
    record: ChatRecord,
  ): Promise<{ session: Session | null; isHome: boolean }> {
    const owner = isWorkspace(chat) ? await places.ownerOf(chat, topic) : null;
    const id = owner ?? record.current;
    const session = id ? await sessions.find(id) : null;
    return { session: session?.standing === "deleted" ? null : session, isHome: owner !== null };
  }

  /** The session that a command is about: the one replied to, else the current one. */
  async function meant(exchange: Exchange, said: Pick<Said, "repliesTo">): Promise<Session | null> {
    if (said.repliesTo) return find(exchange.chat, said.repliesTo.session);
    return (await current(exchange, await readChat(redis, exchange))).session;
  }

  async function needed(exchange: Exchange, said: Said): Promise<Session> {
    const session = await meant(exchange, said);
    if (!session) throw new Refusal(NO_SESSION);
    return session;
  }

  return {
    find,
    oversee,
    current,
    meant,
    needed,
    seat,
    turnTo,

    /** As `needed`, but words after the command are a session's id, so `/kill otter-7k2q` never ends another one. */
    async named(exchange: Exchange, said: Said, command: string): Promise<Session> {
      const id = idIn(said.text);
      if (id && !isSessionId(id)) throw new Refusal(`Send /${command} by itself, or with a session's id.`);
      return id ? oversee(exchange, id) : needed(exchange, said);
    },

    async toSession(exchange: Exchange, { session, question }: Subject, message: UserMessage): Promise<void> {
      await address(exchange, await find(exchange.chat, session), message, question ? { toldAt: undefined } : {});
      await sessions.apply(
        session,
        { type: "message", message: { ...message, payer: exchange.user }, question },
        exchange.batch,
      );
    },

    /** `born` may add to the batch, before the session says anything. */
    async toNew(
      exchange: Exchange,
      given: UserMessage,
      name: string,
      born?: (session: string) => ChatRecord,
    ): Promise<void> {
      const { model, effort } = preferences.of(exchange.chat);
      const message = { ...given, model: given.model ?? model, effort, payer: exchange.user };
      const title = oneLine(name, TITLE_CHARS) || "Untitled";
      async function birthOf(id: string): Promise<Birth> {
        const birth = {
          id,
          chat: exchange.chat,
          user: exchange.user,
          isOwners: isOwners(exchange),
          title,
          createdAt: Date.now(),
        };
        await address(exchange, birth, message, born?.(id) ?? {});
        return birth;
      }
      if (await spares.claim(async (id) => ({ type: "claim", birth: await birthOf(id), message }), exchange.batch))
        return;
      await sessions.begin(
        newSession(await birthOf(await sessions.unusedId())),
        { type: "message", message },
        exchange.batch,
      );
    },

    /** On a sign that a message for it is coming, a session wakes, if that takes nobody's slot. */
    wakeEarly({ batch }: Exchange, { id, host, sandbox }: Session): void {
      if (sandbox || !host) return;
      batch.afterwards(() => spares.hasFreeSlot(host) && void sessions.apply(id, { type: "wake-early" }));
    },
  };
}

export type Dispatch = ReturnType<typeof createDispatch>;
