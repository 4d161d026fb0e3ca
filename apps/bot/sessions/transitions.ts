// Every change to a session is made here, by one pure function.
import { LIMITS } from "../../shared/limits.ts";
import { type Event, isAfter, type Position, type Prompt } from "../../shared/protocol.ts";
import type { Ending } from "../../shared/store/reports.ts";
import type { Notice } from "./notices.ts";
import { type Holdup, type Session, stateOf } from "./session.ts";

export interface UserMessage extends Pick<Prompt, "text" | "files" | "model"> {
  /** The front end's number for the message. */
  origin?: number;
}

export type Input =
  | { type: "message"; message: UserMessage; question?: string }
  | { type: "stop" }
  | { type: "kill" }
  | { type: "sleep"; ifActiveAt: number }
  | { type: "held-up"; by: Holdup }
  | { type: "stop-overdue" }
  | { type: "linked"; run: number }
  | { type: "event"; at: Position; event: Event }
  | { type: "ended"; run: number; ending: Ending }
  | { type: "removed"; run: number };

/** The time and the random values that a transition may need. */
export interface World {
  now: number;
  commandId: string;
  token: string;
}

/** How many times in a row a turn is carried on in a new sandbox. */
const CARRY_ON_TIMES = { memory: 1, exit: 2, vanished: 2, "not-started": 0 } satisfies Record<Ending["cause"], number>;
const CARRY_ON = "[Berth] Your sandbox stopped in mid-turn";

export function transition(before: Session, input: Input, world: World): { session: Session; notices: Notice[] } {
  const session = structuredClone(before);
  return { session, notices: change(session, input, world) };
}

function change(session: Session, input: Input, world: World): Notice[] {
  const { sandbox } = session;
  switch (input.type) {
    case "message":
      return accept(session, input.message, input.question, world);
    case "stop":
      return stop(session, world);
    case "kill":
      if (!sandbox) return [...dropWork(session), ...(session.killing === null ? [{ type: "killed" } as const] : [])];
      session.killing = session.run;
      return abandon(session, world);
    case "removed":
      if (session.killing !== input.run) return [];
      session.killing = null;
      return [{ type: "killed" }];
    case "stop-overdue":
      return sandbox?.stoppingSince ? [...abandon(session, world), { type: "stopped", forced: true }] : [];
    case "sleep":
      if (session.activeAt === input.ifActiveAt && ["idle", "waiting"].includes(stateOf(session)))
        sleep(session, world);
      return [];
    case "held-up":
      if (!sandbox || sandbox.linked || sandbox.holdup === input.by) return [];
      sandbox.holdup = input.by;
      return [input];
    case "linked":
      if (sandbox && session.run === input.run) sandbox.linked = true;
      return [];
    case "ended":
      return sandbox && session.run === input.run ? lose(session, input.ending, world) : [];
    case "event":
      if (input.at.run > session.run || !isAfter(input.at, session.journaled)) return [];
      session.journaled = input.at;
      return hear(session, input.event, input.at.run === session.run, world);
  }
}

function wake(session: Session, { now, token }: World): void {
  session.run += 1;
  session.sandbox = {
    token,
    wantedAt: now,
    sleptMs: session.asleepSince === null ? null : Math.max(0, now - session.asleepSince),
    linked: false,
    holdup: null,
    turnSince: null,
    stoppingSince: null,
    backgroundTasks: 0,
  };
  session.asleepSince = null;
}

/** Prompts that the agent has not taken stay in the inbox, for the next run. */
function sleep(session: Session, { now }: World): void {
  session.sandbox = null;
  session.asleepSince = now;
  session.inbox = session.inbox.filter((command) => command.type === "prompt");
  unblock(session);
}

function unblock(session: Session): void {
  for (const question of session.questions) question.blocking = false;
}

function dropWork(session: Session): Notice[] {
  session.inbox = [];
  return session.questions.splice(0).map((question) => ({ type: "question-closed", question, answer: null }));
}

/** Ends the run on the user's word. What its journal still holds is never shown. */
function abandon(session: Session, world: World): Notice[] {
  sleep(session, world);
  session.activeAt = world.now;
  session.journaled = { run: session.run, seq: Number.MAX_SAFE_INTEGER };
  return dropWork(session);
}

function accept(session: Session, message: UserMessage, questionId: string | undefined, world: World): Notice[] {
  if (session.inbox.length >= LIMITS.waitingMessages) return [{ type: "inbox-full" }];
  const { origin, ...content } = message;
  const question = session.questions.find(({ id }) => id === questionId);
  const state = stateOf(session);
  const as = (() => {
    if (state === "asleep") return session.run === 0 ? "new" : "resumed";
    if (question) return "answer";
    return state === "idle" ? "follow-up" : "mid-turn";
  })();

  session.questions = session.questions.filter((open) => open !== question);
  session.inbox.push({
    type: "prompt",
    id: world.commandId,
    ...content,
    question: question && { id: question.id, text: question.text },
  });
  session.activeAt = world.now;
  session.losses = 0;
  if (!session.sandbox) wake(session, world);

  const closed: Notice[] = question ? [{ type: "question-closed", question, answer: message.text }] : [];
  return [{ type: "accepted", as, model: message.model, origin }, ...closed];
}

function stop(session: Session, world: World): Notice[] {
  const { sandbox } = session;
  const state = stateOf(session);
  if (state === "queued") return [...abandon(session, world), { type: "stopped", forced: false }];
  if (!sandbox || state === "idle") {
    const hadWork = session.inbox.length + session.questions.length > 0;
    return [...dropWork(session), hadWork ? { type: "stopped", forced: false } : { type: "nothing-to-stop" }];
  }
  const closed = dropWork(session);
  session.inbox.push({ type: "interrupt", id: world.commandId });
  session.activeAt = world.now;
  sandbox.stoppingSince ??= world.now;
  return closed;
}

/** The container ended though nobody asked for that. */
function lose(session: Session, ending: Ending, world: World): Notice[] {
  const state = stateOf(session);
  const wasStopping = Boolean(session.sandbox?.stoppingSince);
  sleep(session, world);
  if (state === "idle" || state === "waiting") return [];
  if (wasStopping) {
    if (session.inbox.length > 0) wake(session, world);
    return [{ type: "stopped", forced: false }];
  }

  const carriesOn = session.losses < CARRY_ON_TIMES[ending.cause];
  session.losses += 1;
  session.activeAt = world.now;
  if (carriesOn) {
    if (state === "working") {
      const why = ending.cause === "memory" ? " because it ran out of memory, so do it a lighter way" : "";
      const text = `${CARRY_ON}${why}. Check what is already done before you repeat anything, and finish the task.`;
      session.inbox.push({ type: "prompt", id: world.commandId, text, files: [] });
    }
    wake(session, world);
  }
  return [{ type: "sandbox-lost", ending, carriesOn }];
}

/** An event of an earlier run, replayed from the journal, is shown but says nothing about the present sandbox. */
function hear(session: Session, event: Event, isThisRun: boolean, { now }: World): Notice[] {
  const sandbox = isThisRun ? session.sandbox : null;
  const settle = (ids: string[]) => (session.inbox = session.inbox.filter(({ id }) => !ids.includes(id)));
  switch (event.type) {
    case "turn-started":
      if (sandbox) sandbox.turnSince ??= now;
      return [];
    case "background":
      if (sandbox) sandbox.backgroundTasks = event.tasks;
      return [];
    case "taken": {
      const interrupted = session.inbox.some(({ id, type }) => type === "interrupt" && event.commands.includes(id));
      settle(event.commands);
      if (!interrupted || !sandbox?.stoppingSince) return [];
      sandbox.stoppingSince = null;
      return [{ type: "stopped", forced: false }];
    }
    case "refused":
      settle([event.command]);
      return [{ type: "refused", reason: event.reason, endsTurn: stateOf(session) === "idle" }];
    case "turn-ended":
      if (sandbox) sandbox.turnSince = null;
      if (sandbox && event.outcome === "stopped") sandbox.stoppingSince = null;
      if (event.outcome === "empty") return [];
      // The turn had ended after all, so there is nothing to carry on.
      if (!isThisRun) settle(session.inbox.filter(isCarryOn).map(({ id }) => id));
      unblock(session);
      Object.assign(session, { activeAt: now, losses: 0, costUsd: session.costUsd + event.costUsd });
      session.model = event.model || session.model;
      return [event];
    case "question": {
      const isKnown = session.questions.some(({ id }) => id === event.id);
      if (isKnown || sandbox?.stoppingSince || session.questions.length >= LIMITS.openQuestions) return [];
      const question = { id: event.id, text: event.text, options: event.options, blocking: sandbox !== null };
      session.questions.push(question);
      session.activeAt = now;
      return [{ type: "question", question }];
    }
    case "message":
    case "file":
    case "history-lost":
      return [event];
  }
}

function isCarryOn(command: Session["inbox"][number]): boolean {
  return command.type === "prompt" && command.text.startsWith(CARRY_ON);
}
