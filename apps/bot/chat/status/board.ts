// Keeps every turn's status message up to date, at a pace that slows as the turn goes on.
import { MINUTE_MS, SECOND_MS } from "../../../shared/limits.ts";
import type { Links } from "../../link/links.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import type { Session } from "../../sessions/session.ts";
import type { Sessions } from "../../sessions/sessions.ts";
import type { Preferences } from "../preferences.ts";
import { statusBody, statusKey, statusView, statusWord, waitingIn } from "./view.ts";

/** With nothing new but the time, it waits this many times as long. */
const TICK_FACTOR = 4;

/** The least time between two edits: 2 s at first, 10 s after five minutes, and 30 s from a quarter of an hour. */
export const paceMs = (elapsedMs: number) => Math.min(Math.max(2 * SECOND_MS, elapsedMs / 30), MINUTE_MS / 2);

interface Shown {
  at: number;
  news: string;
  isAsked: boolean;
}

export function createBoard(
  sessions: Sessions,
  links: Links,
  outbox: Outbox,
  preferences: Preferences,
): () => Promise<void> {
  let board = new Map<string, Shown>();

  function look(session: Session) {
    const body = statusBody(links.activity(session.id).progress, preferences.of(session.chat).isVerbose);
    return { body, news: `${statusWord(session)} ${waitingIn(session)} ${JSON.stringify(body)}` };
  }

  function draw(id: string, key: string, shown: Shown) {
    const session = sessions.awake(id);
    if (!session?.status || statusKey(id, session.status) !== key) return null;
    const { body, news } = look(session);
    Object.assign(shown, { at: Date.now(), news, isAsked: false });
    return statusView(session, session.status, body, shown.at);
  }

  return async () => {
    const [earlier, now] = [board, Date.now()];
    board = new Map();
    for (const session of sessions.live()) {
      const { id, chat, status } = session;
      if (!status) continue;
      const key = statusKey(id, status);
      const shown = earlier.get(key) ?? { at: status.since, news: "", isAsked: false };
      board.set(key, shown);

      const paces = (now - shown.at) / paceMs(now - status.since);
      if (shown.isAsked || paces < 1) continue;
      if (paces < TICK_FACTOR && look(session).news === shown.news) continue;
      shown.isAsked = true;
      outbox.glance(chat, key, () => draw(id, key, shown));
    }
  };
}
