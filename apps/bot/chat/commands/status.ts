import { count, duration } from "../../../shared/words.ts";
import { type Session, stateOf } from "../../sessions/session.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import type { Dispatch } from "../dispatch.ts";
import { tag } from "../footer.ts";
import { dollars } from "../present.ts";
import type { Command } from "./command.ts";

const MOST_OTHERS = 10;

function activity(session: Session, now: number): string {
  const { sandbox, questions } = session;
  const since = (time: number | null | undefined) => duration(now - (time ?? session.activeAt));
  switch (stateOf(session)) {
    case "queued":
      return sandbox?.holdup === "no-slot" ? "queued for a slot" : "starting";
    case "working":
      return `working for ${since(sandbox?.turnSince)}`;
    case "waiting":
      return "waiting for your answer";
    case "idle":
      return sandbox?.backgroundTasks
        ? `idle, ${count(sandbox.backgroundTasks, "background task")}`
        : `idle for ${since(session.activeAt)}`;
    case "asleep":
      return questions.length > 0 ? "asleep, waiting for your answer" : `asleep for ${since(session.asleepSince)}`;
  }
}

export function describeStatus(current: Session | null, live: Session[], now: number): string {
  if (!current) return "There is no session yet. Send a task to start one.";
  const brief = (session: Session) => `${tag(session.id)} ${activity(session, now)}\n${session.title}`;
  const waiting = current.inbox.filter(({ type }) => type === "prompt").length;
  const facts = [
    current.model,
    `${dollars(current.costUsd)} so far`,
    waiting > 0 && `${count(waiting, "message")} unread`,
  ];
  const others = live.filter(({ id }) => id !== current.id).toSorted((a, b) => b.activeAt - a.activeAt);
  return [
    `${brief(current)}\n${facts.filter(Boolean).join(" · ")}`,
    others.length > 0 && "Other sessions:",
    ...others.slice(0, MOST_OTHERS).map(brief),
    others.length > MOST_OTHERS && `And ${others.length - MOST_OTHERS} more.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function statusCommand(sessions: Sessions, dispatch: Dispatch): Command {
  return {
    name: "status",
    description: "See what your sessions are doing",
    async run(exchange, said) {
      exchange.say(describeStatus(await dispatch.meant(exchange, said), sessions.live(exchange.chat), Date.now()));
    },
  };
}
