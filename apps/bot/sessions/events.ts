// What a runner's events do to a record.
import { LIMITS } from "../../shared/limits.ts";
import type { Event, TurnEnded } from "../../shared/protocol.ts";
import { carryOn, endHoldup, unblock, type World } from "./lifecycle.ts";
import type { Notice } from "./notices.ts";
import { holdUp } from "./placement.ts";
import { nothingCarried, type Session, stateOf } from "./session.ts";

/** An event of an earlier run, replayed from the journal, is shown but says nothing about the present sandbox. */
export function hear(session: Session, event: Event, isThisRun: boolean, world: World): Notice[] {
  const sandbox = isThisRun ? session.sandbox : null;
  const settle = (ids: string[]) => (session.inbox = session.inbox.filter(({ id }) => !ids.includes(id)));
  function replayed(isBetweenTurns: boolean): void {
    if (!isThisRun && session.sandbox) session.sandbox.wasBetweenTurns = isBetweenTurns;
  }
  switch (event.type) {
    case "turn-started":
      if (sandbox) sandbox.turnSince ??= world.now;
      replayed(false);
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
      if (event.outcome === "empty") return [];
      if (sandbox && event.outcome === "stopped") sandbox.stoppingSince = null;
      replayed(true);
      return [...endHoldup(session), ...endTurn(session, event, world)];
    case "question": {
      const isKnown = session.questions.some(({ id }) => id === event.id);
      if (isKnown || sandbox?.stoppingSince || session.questions.length >= LIMITS.openQuestions) return [];
      const question = { id: event.id, text: event.text, options: event.options, blocking: sandbox !== null };
      replayed(true);
      session.questions.push(question);
      session.activeAt = world.now;
      return [{ type: "question", question }];
    }
    case "withdrawn": {
      const question = session.questions.find(({ id }) => id === event.question);
      session.questions = session.questions.filter((open) => open !== question);
      return question ? [{ type: "question-closed", question, answer: null }] : [];
    }
    case "retrying":
      return sandbox ? holdUp(session, { by: "retrying", status: event.status }) : [];
    case "message":
    case "file":
      return sandbox?.stoppingSince ? [] : [event];
    case "history-lost":
      return [event];
  }
}

function reasonToGoOn({ outcome, cause }: TurnEnded, times: number): string | null {
  if (outcome === "unanswered" && times < 1) return "You stopped after a tool result, without an answer.";
  return outcome === "failed" && cause === "outage" && times < 2 ? "The model API was out of reach for a while." : null;
}

function endTurn(session: Session, turn: TurnEnded, world: World): Notice[] {
  const { carried, sandbox } = session;
  unblock(session);
  session.activeAt = world.now;
  session.version += 1;
  session.costUsd += turn.costUsd;
  session.model = turn.model || session.model;
  carried.costUsd += turn.costUsd;
  carried.durationMs += turn.durationMs;

  const reason = sandbox && !sandbox.stoppingSince ? reasonToGoOn(turn, carried.times) : null;
  if (reason) {
    carryOn(session, reason, world);
    return [];
  }
  if (sandbox) sandbox.heldSince ??= world.now;
  session.carried = nothingCarried();
  return [{ ...turn, costUsd: carried.costUsd, durationMs: carried.durationMs }];
}
