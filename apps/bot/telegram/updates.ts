// Lets the owner's updates in, once each, and turns them into what the chat understands.
import type { Api } from "grammy";
import type { Message, Update } from "grammy/types";
import type { Redis } from "ioredis";
import { messageOf, Refusal } from "../../shared/errors.ts";
import type { Log } from "../../shared/log.ts";
import { Batch } from "../batch.ts";
import type { Exchange, Said } from "../chat/exchange.ts";
import { sessionInFooter } from "../chat/footer.ts";
import type { Subject } from "../outbox/letter.ts";
import type { MessageIndex } from "../outbox/messages.ts";
import type { Outbox } from "../outbox/outbox.ts";

/** Telegram drops an update after a day, so it cannot come again later than that. */
const HANDLED_SECONDS = 2 * 24 * 3600;

/** Update ids can start again, so the key also names the message or the tap. */
const handledKey = ({ update_id, message, callback_query }: Update) =>
  `berth:handled:${update_id}:${message ? `${message.date}:${message.message_id}` : callback_query?.id}`;

interface Parts {
  api: Api;
  redis: Redis;
  outbox: Outbox;
  index: MessageIndex;
  owner: number;
  botId: number;
  onMessage: (exchange: Exchange, said: Said) => Promise<void>;
  /** Resolves to the short notice shown for the tap. */
  onTap: (exchange: Exchange, data: string) => Promise<string>;
  log: Log;
}

/** A link that hides behind words is written out after them. */
function textOf({ text, caption, entities, caption_entities }: Message): string {
  const links = (entities ?? caption_entities ?? []).filter((entity) => entity.type === "text_link");
  return links.reduceRight(
    (all, { offset, length, url }) => `${all.slice(0, offset + length)} (${url})${all.slice(offset + length)}`,
    text ?? caption ?? "",
  );
}

function filesOf({ photo, document, video, audio, message_id }: Message): Said["files"] {
  const largest = photo?.at(-1);
  if (largest) return [{ ref: largest.file_id, name: `photo-${message_id}.jpg` }];
  const file = document ?? video ?? audio;
  return file ? [{ ref: file.file_id, name: file.file_name ?? `file-${message_id}` }] : [];
}

export function createUpdateHandler({ api, redis, outbox, index, owner, botId, onMessage, onTap, log }: Parts) {
  async function subjectOf(chat: number, quoted: Message | undefined): Promise<Subject | null> {
    if (!quoted) return null;
    const known = await index.readSubject(chat, quoted.message_id);
    // A crash just after a send leaves the message unrecorded, but its footer still says whose it is.
    const session = quoted.from?.id === botId ? sessionInFooter(quoted.text ?? quoted.caption ?? "") : null;
    return known ?? (session ? { session } : null);
  }

  async function act({ message, callback_query: tap }: Update, exchange: Exchange): Promise<void> {
    if (message) {
      const [text, files] = [textOf(message), filesOf(message)];
      if (message.pinned_message) return;
      if (!text && files.length === 0) throw new Refusal("I can take text, photos and files, but not that.");
      const repliesTo = await subjectOf(exchange.chat, message.reply_to_message);
      await onMessage(exchange, { id: message.message_id, text, files, repliesTo });
    } else if (tap) {
      const text = await onTap(exchange, tap.data ?? "");
      // It only stops the button's spinner, and is of no use later, so it does not wait in the outbox.
      api.answerCallbackQuery(tap.id, { text }).catch(() => {});
    }
  }

  return async (update: Update): Promise<void> => {
    const from = (update.message ?? update.callback_query)?.from;
    const chat = (update.message ?? update.callback_query?.message)?.chat;
    if (from?.id !== owner || chat?.type !== "private") return log.debug({ from: from?.id }, "ignored an update");
    if (await redis.exists(handledKey(update))) return;

    const begin = (): Exchange => {
      const batch = new Batch(redis).write("SET", handledKey(update), 1, "EX", HANDLED_SECONDS);
      const say: Exchange["say"] = (text, extra) => outbox.post(batch, chat.id, { type: "text", text, ...extra });
      const edit: Exchange["edit"] = (key, change) => outbox.post(batch, chat.id, { type: "edit", key, ...change });
      return { chat: chat.id, user: from.id, batch, say, edit };
    };
    let exchange = begin();
    try {
      await act(update, exchange);
    } catch (error) {
      if (!(error instanceof Refusal)) log.error({ err: error }, "could not act on an update");
      exchange = begin();
      const text = error instanceof Refusal ? messageOf(error) : "Berth could not act on that. Please send it again.";
      exchange.say(text, { replyTo: update.message?.message_id });
    }
    await exchange.batch.commit();
  };
}
