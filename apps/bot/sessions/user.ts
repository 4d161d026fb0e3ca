// What the user's messages and commands do to a record.
import { LIMITS } from "../../shared/limits.ts";
import type { Prompt } from "../../shared/protocol.ts";
import { abandon, dropWork, wake, type World } from "./lifecycle.ts";
import type { Notice } from "./notices.ts";
import { type Session, stateOf } from "./session.ts";

export interface UserMessage extends Pick<Prompt, "text" | "files" | "model" | "prefix"> {
  /** The front end's number for the message. */
  origin?: number;
}

export function accept(session: Session, message: UserMessage, questionId: string | undefined, world: World): Notice[] {
  if (session.inbox.length >= LIMITS.waitingMessages) return [{ type: "inbox-full" }];
  const { origin, ...content } = message;
  const model = message.prefix ? undefined : message.model;
  const question = session.questions.find(({ id }) => id === questionId);
  const state = stateOf(session);
  const as = session.run === 0 ? "new" : "resumed";

  session.questions = session.questions.filter((open) => open !== question);
  session.inbox.push({
    type: "prompt",
    id: world.commandId,
    ...content,
    question: question && { id: question.id, text: question.text },
  });
  session.activeAt = world.now;
  session.carried.times = 0;
  if (state === "asleep") wake(session, world);
  if (session.sandbox)
    Object.assign(session.sandbox, { heldSince: null }, state === "asleep" && { ack: { as, model } });

  if (question) return [{ type: "question-closed", question, answer: message.text }];
  if (state === "asleep") return [];
  return [state === "idle" ? { type: "accepted", as: "follow-up", model } : { type: "passed-on", origin }];
}

export function stop(session: Session, world: World): Notice[] {
  const { sandbox } = session;
  const state = stateOf(session);
  if (state === "queued") return [...abandon(session, world), { type: "stopped", forced: false }];
  if (!sandbox || (state === "idle" && sandbox.backgroundTasks === 0)) {
    const hadWork = session.inbox.length + session.questions.length > 0;
    return [...dropWork(session), hadWork ? { type: "stopped", forced: false } : { type: "nothing-to-stop" }];
  }
  const closed = dropWork(session);
  session.inbox.push({ type: "interrupt", id: world.commandId });
  session.activeAt = world.now;
  sandbox.stoppingSince ??= world.now;
  return closed;
}

export const killed = ({ version }: Session): Notice => ({ type: "killed", hadBegun: version > 0 });

/** Where there is a container, `Killed` waits until a worker has seen it gone. */
export function kill(session: Session, world: World): Notice[] {
  if (session.sandbox?.slot) session.killing = session.run;
  const notices = session.sandbox ? abandon(session, world) : dropWork(session);
  return session.killing === null ? [...notices, killed(session)] : notices;
}

/** The record stays as a tombstone, with nothing of the user's in it. */
export function erase(session: Session, world: World): Notice[] {
  const notices = abandon(session, world);
  Object.assign(session, { standing: "deleted", title: "", usage: null, snapshot: null, restore: null, killing: null });
  return notices;
}
