// Turns one letter into one call to Telegram.
import { existsSync } from "node:fs";
import { type Api, GrammyError, InputFile } from "grammy";
import type { Redis } from "ioredis";
import { Refusal } from "../../shared/errors.ts";
import { clip } from "../../shared/words.ts";
import type { Batch } from "../batch.ts";
import { TEXT_CHARS } from "./split.ts";
import type { Content, Letter } from "./letter.ts";
import { readOpen, writeOpen, writeSubject } from "./messages.ts";

/** A preview would make Telegram fetch a URL that the agent chose. */
const NO_PREVIEW = { link_preview_options: { is_disabled: true } };

/** Adds to the batch what must be remembered of the call. */
export type Deliver = (letter: Letter, batch: Batch) => Promise<void>;

export function createDeliver(api: Api, redis: Redis): Deliver {
  async function sendFile(chat: number, { path, name, kind, caption }: Extract<Content, { type: "file" }>) {
    if (!existsSync(path)) throw new Refusal("Berth no longer has it");
    // The name goes into a header unquoted.
    const file = new InputFile(path, name.replace(/[\p{Cc}";\\/]/gu, "_"));
    switch (kind) {
      case "image":
        return api.sendPhoto(chat, file, { caption });
      case "video":
        return api.sendVideo(chat, file, { caption, supports_streaming: true });
      case "file":
        return api.sendDocument(chat, file, { caption });
    }
  }

  return async ({ chat, subject, content }, batch) => {
    switch (content.type) {
      case "text": {
        const { text, silent, replyTo, buttons, key } = content;
        const sent = await api.sendMessage(chat, text, {
          ...NO_PREVIEW,
          disable_notification: silent,
          reply_parameters: replyTo ? { message_id: replyTo, allow_sending_without_reply: true } : undefined,
          reply_markup: buttons?.length
            ? { inline_keyboard: buttons.map(({ label, data }) => [{ text: label, callback_data: data }]) }
            : undefined,
        });
        if (subject) writeSubject(batch, chat, sent.message_id, subject);
        if (key) writeOpen(batch, chat, key, { id: sent.message_id, text });
        return;
      }
      case "file": {
        const sent = await sendFile(chat, content);
        if (subject) writeSubject(batch, chat, sent.message_id, subject);
        return;
      }
      case "seen":
        await api.setMessageReaction(chat, content.message, [{ type: "emoji", emoji: "👀" }]);
        return;
      case "close": {
        const open = await readOpen(redis, chat, content.key);
        if (!open) return;
        writeOpen(batch, chat, content.key, null);
        const kept = open.text.slice(0, open.text.lastIndexOf("\n") + 1);
        await api.editMessageText(chat, open.id, clip(kept + content.outcome, TEXT_CHARS), NO_PREVIEW);
        return;
      }
    }
  };
}

export type Verdict = { retryInMs: number } | { instead: Content | null };

/** What to do about a failed call. Telegram's own refusal is final; anything else may pass. */
export function judge(error: unknown, content: Content, failures: number): Verdict {
  if (error instanceof GrammyError && error.error_code === 429) {
    return { retryInMs: (error.parameters.retry_after ?? 1) * 1000 };
  }
  const isFinal = error instanceof GrammyError && [400, 403, 413].includes(error.error_code);
  if (!isFinal && !(error instanceof Refusal)) return { retryInMs: Math.min(250 * 2 ** failures, 10_000) };

  const reason = error instanceof GrammyError ? error.description : error.message;
  if (content.type !== "file") return { instead: null };
  if (content.kind !== "file") return { instead: { ...content, kind: "file" } };
  return { instead: { type: "text", text: `Could not send ${content.name} (${reason}). It is still in the session.` } };
}
