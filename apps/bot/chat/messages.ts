// What happens to a message that is not a command.
import type { Redis } from "ioredis";
import type { Sessions } from "../sessions/sessions.ts";
import type { Dispatch } from "./dispatch.ts";
import type { Exchange, Said } from "./exchange.ts";
import { parseModel } from "./parse.ts";
import type { Questions } from "./questions.ts";
import { readChat, writeChat } from "./record.ts";
import { route } from "./route.ts";

interface Parts {
  redis: Redis;
  sessions: Sessions;
  dispatch: Dispatch;
  questions: Questions;
  quietAfterMs: number;
}

export function createMessages({ redis, sessions, dispatch, questions, quietAfterMs }: Parts) {
  return async (exchange: Exchange, said: Said, startsNew = false): Promise<void> => {
    const { chat, batch } = exchange;
    const record = await readChat(redis, chat);
    const { text, prefix, model = record.nextModel } = parseModel(said.text);
    const wantsNew = startsNew || (record.wantsNew ?? false);
    const repliesTo = startsNew ? null : said.repliesTo;

    if (!text.trim() && said.files.length === 0) {
      const next = repliesTo ? { current: repliesTo.session } : { current: record.current, wantsNew };
      writeChat(batch, chat, { ...next, nextModel: model });
      if (repliesTo) dispatch.wakeEarly(exchange, await dispatch.find(chat, repliesTo.session));
      const on = model ? ` on ${model}` : "";
      return exchange.say(`Your next message ${wantsNew && !repliesTo ? "starts a new session" : "runs"}${on}.`);
    }

    const message = { text, files: said.files, model, prefix, origin: said.id };
    const way = route({
      replied: repliesTo && { session: await dispatch.find(chat, repliesTo.session), question: repliesTo.question },
      current: wantsNew ? null : await dispatch.current(record.current),
      toldAt: record.toldAt,
      wantsNew,
      live: sessions.live(chat),
      now: Date.now(),
      quietAfterMs,
    });
    switch (way.to) {
      case "new":
        return dispatch.toNew(exchange, message);
      case "session":
        return dispatch.toSession(exchange, way.subject, message);
      case "ask":
        return questions.askWhich(exchange, way, message);
    }
  };
}

export type Messages = ReturnType<typeof createMessages>;
