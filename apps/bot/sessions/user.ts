// What the user's messages and commands do to a record.
import { LIMITS } from "../../shared/limits.ts";
import type { Prompt } from "../../shared/protocol.ts";
import { abandon, dropWork, passNote, wake, type World } from "./lifecycle.ts";
import type { Notice } from "./notices.ts";
import { acknowledge } from "./placement.ts";
import { type Birth, isUnawaited, type Session, stateOf } from "./session.ts";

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
  const wakes = isUnawaited(session) || state === "asleep";

  session.questions = session.questions.filter((open) => open !== question);
  session.inbox.push({
    type: "prompt",
    id: world.commandId,
    ...content,
    question: question && { id: question.id, text: question.text },
  });
  passNote(session);
  session.activeAt = world.now;
  session.carried.times = 0;
  if (state === "asleep") wake(session, world);
  if (session.sandbox) Object.assign(session.sandbox, { heldSince: null }, wakes && { ack: { as, model } });

  const notices: Notice[] = question ? [{ type: "question-closed", question, answer: message.text }] : [];
  if (wakes) return session.sandbox?.slot ? [...notices, ...acknowledge(session)] : notices;
  if (question) return notices;
  return [state === "idle" ? { type: "accepted", as: "follow-up", model } : { type: "passed-on", origin }];
}

/** A spare becomes the user's session, with its first message. */
export function claim(session: Session, birth: Birth, message: UserMessage, world: World): Notice[] {
  Object.assign(session, birth, { version: session.sandbox?.linked ? 1 : 0 });
  return accept(session, message, undefined, world).map((notice) =>
    notice.type === "accepted" ? { ...notice, as: "new" } : notice,
  );
}

export function stop(session: Session, world: World): Notice[] {
  const { sandbox } = session;
  const state = stateOf(session);
  if (state === "queued" && !isUnawaited(session))
    return [...abandon(session, world), { type: "stopped", forced: false }];
  if (!sandbox?.linked || (state === "idle" && sandbox.backgroundTasks === 0)) {
    const hadWork = session.inbox.length + session.questions.length > 0;
    return [...dropWork(session), hadWork ? { type: "stopped", forced: false } : { type: "nothing-to-stop" }];
  }
  const closed = dropWork(session);
  session.inbox.push({ type: "interrupt", id: world.commandId });
  session.activeAt = world.now;
  sandbox.stoppingSince ??= world.now;
  return closed;
}

/** The agent did not heed the interrupt. What the user sent after it goes to a new sandbox. */
export function forceStop(session: Session, world: World): Notice[] {
  const later = session.inbox.filter(({ type }) => type === "prompt");
  const notices = abandon(session, world);
  session.inbox = later;
  if (later.length > 0) wake(session, world);
  return [...notices, { type: "stopped", forced: true }];
}

export const killed = ({ version }: Session): Notice => ({ type: "killed", hadBegun: version > 0 });

/** Where there is a container, `Killed` waits until a worker has seen it gone. */
export function kill(session: Session, world: World): Notice[] {
  if (!session.sandbox && session.killing !== null) return [...dropWork(session), { type: "still-killing" }];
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
