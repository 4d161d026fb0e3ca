// What errands do to a record. They need a sandbox, but no turn.
import type { ErrandResult, Job } from "../../shared/errands.ts";
import { LIMITS } from "../../shared/limits.ts";
import { wake, type World } from "./lifecycle.ts";
import type { Notice } from "./notices.ts";
import type { Session } from "./session.ts";

export function startErrand(session: Session, job: Job, shownIn: number | undefined, world: World): Notice[] {
  if (session.errands.length >= LIMITS.errands) return [{ type: "errands-full" }];
  session.errands.push({ type: "errand", id: world.commandId, job, shownIn, at: world.now });
  if (session.sandbox) return [];
  session.parked.push(...session.inbox.splice(0).filter((command) => command.type === "prompt"));
  wake(session, world);
  return [];
}

export function finishErrand(session: Session, id: string, result: ErrandResult): Notice[] {
  const errand = session.errands.find((open) => open.id === id);
  session.errands = session.errands.filter((open) => open !== errand);
  return errand ? [{ type: "errand-done", result, shownIn: errand.shownIn }] : [];
}

export function dropErrands(session: Session): Notice[] {
  return session.errands.splice(0).length > 0 ? [{ type: "errands-lost" }] : [];
}
