import { count } from "../../../shared/words.ts";
import type { Links } from "../../link/links.ts";
import { inLine, type Session, stateOf } from "../../sessions/session.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import { activity } from "../activity.ts";
import type { Dispatch } from "../dispatch.ts";
import { tag } from "../footer.ts";
import { dollars } from "../present.ts";
import type { Command } from "./command.ts";

const MOST_OTHERS = 10;

function describeStatus(current: Session | null, live: Session[], detail: (session: Session) => string | null): string {
  if (!current) return "There is no current session. Send a task to start one.";
  const brief = (session: Session) =>
    [`${tag(session.id)} ${activity(session, Date.now())}`, session.title, detail(session)].filter(Boolean).join("\n");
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

export function statusCommand(sessions: Sessions, dispatch: Dispatch, links: Links): Command {
  function detail(session: Session): string | null {
    const { action } = links.activity(session.id);
    const place = inLine(sessions.live()).findIndex(({ id }) => id === session.id) + 1;
    if (place > 0) return `Number ${place} in line`;
    return action && stateOf(session) === "working" ? `Now: ${action}` : null;
  }

  return {
    name: "status",
    description: "See what your sessions are doing",
    async run(exchange, said) {
      const session = await dispatch.meant(exchange, said);
      exchange.say(describeStatus(session, sessions.live(exchange.chat), detail));
      if (session && said.repliesTo) dispatch.wakeEarly(exchange, session);
    },
  };
}
