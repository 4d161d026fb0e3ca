// Answers that come from a button: an option of a question, or the choice of which question a message answers.
import type { Redis } from "ioredis";
import * as z from "zod";
import { readJson } from "../../shared/json.ts";
import { Prompt } from "../../shared/protocol.ts";
import { clip } from "../../shared/words.ts";
import type { Button } from "../outbox/letter.ts";
import type { Question } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { UserMessage } from "../sessions/user.ts";
import type { Dispatch } from "./dispatch.ts";
import type { Exchange } from "./exchange.ts";
import { tag } from "./footer.ts";
import type { Ask } from "./route.ts";

/** About what a phone shows of a button. */
export const LABEL_CHARS = 36;
const MOST_CHOICES = 20;
const HELD_SECONDS = 30 * 24 * 3600;

const heldKey = (chat: number, origin: string | number) => `berth:held:${chat}:${origin}`;
const Held = Prompt.pick({ text: true, files: true, model: true, prefix: true }).extend({ origin: z.number() });

export function optionButtons(session: string, { id, options }: Question): Button[] {
  return options.map((option, index) => ({
    label: clip(option, LABEL_CHARS),
    data: `option:${session}:${id}:${index}`,
  }));
}

export function createQuestions(redis: Redis, sessions: Sessions, dispatch: Dispatch) {
  function findOpen(chat: number, session: string, question: string | undefined): Question | undefined {
    const asker = sessions.live(chat).find(({ id }) => id === session);
    return asker?.questions.find(({ id }) => id === question);
  }

  return {
    askWhich(exchange: Exchange, { among, other }: Ask, message: UserMessage & { origin: number }): void {
      const { origin } = message;
      const choices = among.slice(-MOST_CHOICES);
      for (const { session } of choices) dispatch.wakeEarly(exchange, session);
      const list = choices.map(
        ({ session, question }, index) => `${index + 1}. ${clip(question.text, 140)} ${tag(session.id)}`,
      );
      const buttons = choices.map(({ session, question }, index) => ({
        label: clip(`${index + 1}. ${question.text.replace(/\s+/g, " ")}`, LABEL_CHARS),
        data: `which:${origin}:${session.id}:${question.id}`,
      }));
      exchange.batch.write("SET", heldKey(exchange.chat, origin), JSON.stringify(message), "EX", HELD_SECONDS);
      exchange.say(`${list.join("\n")}\n\nWhich question does this answer?`, {
        replyTo: origin,
        key: `which:${origin}`,
        buttons: [
          ...buttons,
          ...(other ? [{ label: `None: send to ${other}`, data: `which:${origin}:${other}` }] : []),
          { label: "None: start a new session", data: `which:${origin}` },
        ],
      });
    },

    taps: {
      async option(exchange: Exchange, [session = "", question, index]: string[]): Promise<string> {
        const text = findOpen(exchange.chat, session, question)?.options[Number(index)];
        if (text === undefined) return "That question is closed.";
        await dispatch.toSession(exchange, { session, question }, { text, files: [] });
        return "Sent.";
      },

      async which(exchange: Exchange, [origin = "", session, question]: string[]): Promise<string> {
        const { chat, batch } = exchange;
        const message = readJson(Held, await redis.get(heldKey(chat, origin)));
        if (!message) return "That message has been dealt with.";
        if (session) await dispatch.find(chat, session);
        if (session && question && !findOpen(chat, session, question)) return "That question is closed. Pick another.";
        batch.write("DEL", heldKey(chat, origin));
        const outcome = session ? `Sent to ${tag(session)}.` : "Sent to a new session.";
        exchange.edit(`which:${origin}`, { footer: outcome });
        await (session
          ? dispatch.toSession(exchange, { session, question }, message)
          : dispatch.toNew(exchange, message));
        return "Sent.";
      },
    },
  };
}

export type Questions = ReturnType<typeof createQuestions>;
