// Who is let in, and which of their messages in a group are for Berth.
import type { CallbackQuery, Message } from "grammy/types";
import { parseCommand } from "../chat/parse.ts";
import type { Preferences } from "../chat/preferences.ts";
import type { Places } from "../outbox/places.ts";
import type { People } from "../people/people.ts";
import { textOf, topicOf } from "./reading.ts";

/** In a group that is off, the owner is heard with these alone. */
const OPENERS = new Set(["listen", "start"]);

export function createDoor(
  people: People,
  preferences: Preferences,
  places: Places,
  me: { id: number; username: string },
) {
  const mention = new RegExp(String.raw`(?<![\w/])@${me.username}\b[,:]? ?`, "i");
  const commandIn = (message?: Message) =>
    message?.forward_origin ? null : parseCommand(message?.text ?? message?.caption ?? "");

  return {
    async admits({
      message,
      edited_message,
      callback_query: tap,
    }: {
      message?: Message;
      edited_message?: Message;
      callback_query?: CallbackQuery;
    }): Promise<boolean> {
      const { from } = message ?? edited_message ?? tap ?? {};
      const where = (message ?? edited_message ?? tap?.message)?.chat;
      if (!from || !where || !(await people.admit(from, where.type === "private"))) return false;
      if (where.type === "private") return true;
      const command = commandIn(message);
      if (command?.bot && command.bot.toLowerCase() !== me.username.toLowerCase()) return false;
      const isOpener = OPENERS.has(command?.name ?? "") || Boolean(tap?.data?.startsWith("set:listen:"));
      return preferences.of(places.chatAt(where.id)).isOn || (from.id === people.owner && isOpener);
    },

    /** A session's own topic is all for Berth, unless it was set otherwise. */
    async hears(parts: [Message, ...Message[]]): Promise<boolean> {
      const [first] = parts;
      if (first.chat.type === "private" || commandIn(first)) return true;
      const quoted = first.reply_to_message;
      if (
        (quoted?.from?.id === me.id && !quoted.forum_topic_created) ||
        parts.some((part) => !part.forward_origin && mention.test(textOf(part)))
      )
        return true;
      const [chat, topic] = [places.chatAt(first.chat.id), topicOf(first)];
      const { listen, listenIn } = preferences.of(chat);
      return (listenIn[topic ?? 0] ?? ((await places.ownerOf(chat, topic)) ? "all" : listen)) === "all";
    },

    withoutMention: (text: string) => text.replace(mention, "").trim(),
  };
}

export type Door = ReturnType<typeof createDoor>;
