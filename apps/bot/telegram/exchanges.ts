// Makes an exchange of something that a user did. What comes of it is stored in one step, or else they are told why not.
import type { Api } from "grammy";
import type { MaybeInaccessibleMessage } from "grammy/types";
import type { Redis } from "ioredis";
import { Refusal } from "../../shared/errors.ts";
import type { Log } from "../../shared/log.ts";
import { Batch } from "../batch.ts";
import type { Exchange } from "../chat/exchange.ts";
import type { Content } from "../outbox/letter.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Places } from "../outbox/places.ts";
import { topicOf } from "./reading.ts";
import { within } from "./signal.ts";

export interface Occasion {
  /** The user's message, or the bot's whose button they tapped. */
  message: MaybeInaccessibleMessage;
  user: number;
  isTap?: boolean;
  /** Writes that it has been dealt with. */
  mark: (batch: Batch) => void;
}

export function createExchanges(api: Api, redis: Redis, outbox: Outbox, places: Places, owner: number, log: Log) {
  function begin({ message, user, isTap, mark }: Occasion): Exchange {
    const { chat, message_id } = message;
    const place = { chat: places.chatAt(chat.id), topic: topicOf(message) };
    const batch = new Batch(redis);
    mark(batch);
    const post = (content: Content) => outbox.post(batch, place, content);
    return {
      ...place,
      user,
      isOwner: user === owner,
      batch,
      tapped: isTap ? message_id : undefined,
      hasTopics: async () =>
        chat.type === "private" ? (await api.getMe(within(10_000))).has_topics_enabled : chat.is_forum === true,
      say: (words, extra) => post({ type: "text", ...(typeof words === "string" ? { text: words } : words), ...extra }),
      edit: (key, change) => post({ type: "edit", key, ...change }),
      redraw: (view) => post({ type: "edit", key: message_id, ...view }),
      post: (content, subject) => outbox.post(batch, subject ? { chat: place.chat } : place, content, subject),
    };
  }

  return async <T>(occasion: Occasion, act: (exchange: Exchange) => Promise<T> | T): Promise<T | undefined> => {
    let exchange = begin(occasion);
    let outcome: T | undefined;
    try {
      outcome = await act(exchange);
    } catch (error) {
      if (!(error instanceof Refusal)) log.error({ err: error }, "could not act on an update");
      exchange = begin(occasion);
      const text = error instanceof Refusal ? error.message : "Berth could not act on that. Please send it again.";
      exchange.say(text, { replyTo: occasion.isTap ? undefined : occasion.message.message_id });
    }
    await exchange.batch.commit();
    return outcome;
  };
}

export type Exchanges = ReturnType<typeof createExchanges>;
