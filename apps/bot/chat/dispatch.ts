// Hands a user's message to a session, new or old.
import type { Redis } from "ioredis";
import { Refusal } from "../../shared/errors.ts";
import { clip } from "../../shared/words.ts";
import type { Subject } from "../outbox/letter.ts";
import { writeSubject } from "../outbox/messages.ts";
import type { Scaffold } from "../scaffold.ts";
import type { Hosts } from "../sessions/hosts.ts";
import type { Session } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { UserMessage } from "../sessions/transitions.ts";
import type { Exchange, Said } from "./exchange.ts";
import { tag } from "./footer.ts";
import { readChat, writeChat } from "./record.ts";

export function createDispatch(redis: Redis, sessions: Sessions, hosts: Hosts, scaffold: Scaffold) {
  function address({ chat, batch }: Exchange, session: string, { origin }: UserMessage): void {
    writeChat(batch, chat, { current: session });
    if (origin) writeSubject(batch, chat, origin, { session });
  }

  /** A chat reaches its own sessions only. */
  async function find(chat: number, id: string): Promise<Session> {
    const session = await sessions.find(id);
    if (session?.chat !== chat) throw new Refusal(`I know no session ${tag(id)}. Start another with /new.`);
    return session;
  }

  return {
    find,

    /** The session that a command is about: the one replied to, else the current one. */
    async meant({ chat }: Exchange, said: Said): Promise<Session | null> {
      const id = said.repliesTo?.session ?? (await readChat(redis, chat)).current;
      return id ? find(chat, id) : null;
    },

    async toSession(exchange: Exchange, { session, question }: Subject, message: UserMessage): Promise<void> {
      address(exchange, session, message);
      await sessions.apply(session, { type: "message", message, question }, exchange.batch);
    },

    async toNew(exchange: Exchange, message: UserMessage): Promise<void> {
      const [id, hash] = await Promise.all([sessions.unusedId(), scaffold.current()]);
      const title = clip((message.text || (message.files[0]?.name ?? "")).trim().replace(/\s+/g, " "), 60);
      const birth = { id, chat: exchange.chat, user: exchange.user, host: hosts.choose(), scaffold: hash, title };
      address(exchange, id, message);
      await sessions.begin(birth, { type: "message", message }, exchange.batch);
    },
  };
}

export type Dispatch = ReturnType<typeof createDispatch>;
