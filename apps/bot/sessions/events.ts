// What a runner's events do to a record.
import { LIMITS } from "../../shared/limits.ts";
import type { Event, TurnEnded } from "../../shared/protocol.ts";
import { finishErrand } from "./errands.ts";
import { carryOn, discard, endHoldup, unblock, type World } from "./lifecycle.ts";
import type { Notice } from "./notices.ts";
import { holdUp } from "./placement.ts";
import { finishHandoff, startNext } from "./prompts.ts";
import { nothingCarried, type Session, stateOf } from "./session.ts";

/** An event of an earlier run, replayed from the journal, is shown but says nothing about the present sandbox. */
export function hear(session: Session, event: Event, isThisRun: boolean, world: World): Notice[] {
  const sandbox = isThisRun ? session.sandbox : null;
  function replayed(isBetweenTurns: boolean): void {
    if (!isThisRun && session.sandbox) session.sandbox.wasBetweenTurns = isBetweenTurns;
  }
  switch (event.type) {
    case "turn-started":
      if (sandbox) sandbox.turnSince ??= world.now;
      replayed(false);
      return [];
    case "background":
      if (sandbox && event.tasks < sandbox.backgroundTasks) sandbox.backgroundEndedAt = world.now;
      if (sandbox) sandbox.backgroundTasks = event.tasks;
      return [];
    case "taken": {
      const interrupted = session.inbox.some(({ id, type }) => type === "interrupt" && event.commands.includes(id));
      const waited = session.inbox.flatMap((it) =>
        it.type === "prompt" && it.hasWaited && event.commands.includes(it.id) ? (it.origins?.slice(0, 1) ?? []) : [],
      );
      session.inbox = session.inbox.filter(({ id }) => !event.commands.includes(id));
      if (!interrupted || !sandbox?.stoppingSince) return waited.map((origin) => ({ type: "taken", origin }));
      sandbox.stoppingSince = null;
      return [{ type: "stopped", forced: false }];
    }
    case "refused": {
      const isOwn = session.inbox.some((it) => it.type === "prompt" && it.command?.refusal === event.reason);
      discard(session, (id) => id === event.command);
      const endsTurn = stateOf(session) === "idle";
      if (endsTurn && session.handoff === "writing") session.handoff = null;
      return [
        { type: "refused", reason: event.reason, endsTurn: endsTurn && !isOwn, isOwn },
        ...startNext(session, world),
      ];
    }
    case "turn-ended":
      if (sandbox) sandbox.turnSince = null;
      if (event.outcome === "empty") return startNext(session, world);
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
    case "servers": {
      const servers = event.failed.filter((name) => !session.failedServers.includes(name));
      session.failedServers = event.failed;
      return servers.length > 0 ? [{ type: "servers-failed", servers }] : [];
    }
    case "errand-done":
      return finishErrand(session, event.errand, event.result);
    case "message":
    case "withheld":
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
  const ended = {
    ...turn,
    costUsd: carried.costUsd,
    durationMs: carried.durationMs,
    isHandoff: finishHandoff(session, turn),
  };
  return turn.outcome === "failed" ? [ended] : [ended, ...startNext(session, world)];
}
