import { count, duration } from "../../shared/words.ts";
import type { Session } from "../sessions/session.ts";
import { stateOf } from "../sessions/state.ts";

/** A session's state in a few words. */
export function activity(session: Session, now: number): string {
  const { sandbox, questions } = session;
  const since = (time: number | null | undefined) => duration(now - (time ?? session.activeAt));
  if (session.pause) return "paused at a limit";
  switch (stateOf(session)) {
    case "spare":
      return "spare";
    case "queued":
      return sandbox?.slot ? "starting" : "queued";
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
