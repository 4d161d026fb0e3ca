import type { Spool } from "../link/spool.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { isAtWork } from "../sessions/session.ts";
import type { Announce } from "../sessions/sessions.ts";
import type { Preferences } from "./preferences.ts";
import { present } from "./present.ts";

/** Brings a session's notices to its chat. */
export function announceIn(
  outbox: Outbox,
  spool: Spool,
  preferences: Preferences,
  ownCommands: () => string[],
): Announce {
  return ({ id, chat, activeAt }, notices, others, batch) => {
    const inCompany = others.some((other) => isAtWork(other) || other.activeAt > activeAt);
    const speaker = {
      session: id,
      inCompany,
      ownCommands,
      preference: preferences.of(chat),
      now: Date.now(),
      pathOf: (upload: string) => spool.pathOf(id, upload),
    };
    for (const notice of notices) {
      const subject = { session: id, question: notice.type === "question" ? notice.question.id : undefined };
      for (const content of present(notice, speaker)) outbox.post(batch, { chat }, content, subject);
    }
  };
}
