// Hands a user's message to a session, new or old.
import type { Redis } from "ioredis";
import { Refusal } from "../../shared/errors.ts";
import { clip } from "../../shared/words.ts";
import type { Spares } from "../hosts/spares.ts";
import type { Subject } from "../outbox/letter.ts";
import type { MessageIndex } from "../outbox/messages.ts";
import { isSessionId } from "../sessions/ids.ts";
import type { Recovery } from "../sessions/recovery.ts";
import { type Birth, newSession, type Session } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { UserMessage } from "../sessions/user.ts";
import type { Exchange, Said } from "./exchange.ts";
import { tag } from "./footer.ts";
import { readChat, writeChat } from "./record.ts";

interface Parts {
  redis: Redis;
  sessions: Sessions;
  index: MessageIndex;
  recovery: Recovery;
  spares: Spares;
}

export function createDispatch({ redis, sessions, index, recovery, spares }: Parts) {
  function address({ chat, batch }: Exchange, session: string, { origin }: UserMessage, isAnswer = false): void {
    writeChat(batch, chat, { current: session, toldAt: isAnswer ? undefined : Date.now() });
    if (origin) index.writeSubject(batch, chat, origin, { session });
  }

  /** A chat reaches its own sessions only. */
  async function find(chat: number, id: string): Promise<Session> {
    const session = (await sessions.find(id)) ?? (await recovery.settled().then(() => sessions.find(id)));
    if (session?.chat !== chat) throw new Refusal(`I know no session ${tag(id)}. Start another with /new.`);
    if (session.standing === "deleted") throw new Refusal(`${tag(id)} was deleted. Start another with /new.`);
    return session;
  }

  /** The session that a command is about: the one replied to, else the current one. */
  async function meant({ chat }: Exchange, said: Said): Promise<Session | null> {
    return said.repliesTo ? find(chat, said.repliesTo.session) : current((await readChat(redis, chat)).current);
  }

  async function current(id: string | undefined): Promise<Session | null> {
    const session = id ? await sessions.find(id) : null;
    return session?.standing === "deleted" ? null : session;
  }

  return {
    find,
    current,

    meant,

    /** As `meant`, but words after the command are a session's id, so `/kill otter-7k2q` never ends another one. */
    async named(exchange: Exchange, said: Said, command: string): Promise<Session> {
      const id = said.text.toLowerCase().replace(/^[\s[]+|[\s\].]+$/g, "");
      if (id && !isSessionId(id)) throw new Refusal(`Send /${command} by itself, or with a session's id.`);
      const session = id ? await find(exchange.chat, id) : await meant(exchange, said);
      if (!session) throw new Refusal("There is no current session. Send a task to start one.");
      return session;
    },

    async toSession(exchange: Exchange, { session, question }: Subject, message: UserMessage): Promise<void> {
      address(exchange, session, message, question !== undefined);
      await sessions.apply(session, { type: "message", message, question }, exchange.batch);
    },

    async toNew(exchange: Exchange, message: UserMessage): Promise<void> {
      const title = clip((message.text || (message.files[0]?.name ?? "")).trim().replace(/\s+/g, " "), 60);
      const born = (id: string): Birth => {
        address(exchange, id, message);
        return { id, chat: exchange.chat, user: exchange.user, title, createdAt: Date.now() };
      };
      if (await spares.claim((id) => ({ type: "claim", birth: born(id), message }), exchange.batch)) return;
      await sessions.begin(newSession(born(await sessions.unusedId())), { type: "message", message }, exchange.batch);
    },

    /** On a sign that a message for it is coming, a session wakes, if that takes nobody's slot. */
    wakeEarly({ batch }: Exchange, { id, host, sandbox }: Session): void {
      if (sandbox || !host) return;
      batch.afterwards(() => spares.hasFreeSlot(host) && void sessions.apply(id, { type: "wake-early" }));
    },
  };
}

export type Dispatch = ReturnType<typeof createDispatch>;
