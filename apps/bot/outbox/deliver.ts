// Turns one letter into one call to Telegram.
import { createReadStream, existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { type Api, GrammyError, InputFile } from "grammy";
import { Refusal } from "../../shared/errors.ts";
import { MB } from "../../shared/limits.ts";
import { clip } from "../../shared/words.ts";
import type { Batch } from "../batch.ts";
import { TEXT_CHARS } from "./split.ts";
import type { Button, Content, Letter } from "./letter.ts";
import type { MessageIndex } from "./messages.ts";
import { within } from "../telegram/signal.ts";

/** A preview would make Telegram fetch a URL that the agent chose. */
const NO_PREVIEW = { link_preview_options: { is_disabled: true } };

const CALL_MS = 30_000;
const FILE_TRIES = 6;
const REFUSED = "Telegram refused a message";

const keyboard = (buttons: Button[]) => ({
  reply_markup:
    buttons.length > 0
      ? { inline_keyboard: buttons.map(({ label, data }) => [{ text: label, callback_data: data }]) }
      : undefined,
});

/** Adds to the batch what must be remembered of the call. */
export type Deliver = (letter: Letter, batch: Batch, failures: number) => Promise<void>;

export function createDeliver(api: Api, index: MessageIndex): Deliver {
  async function sendFile(chat: number, { path, name, kind, caption }: Extract<Content, { type: "file" }>) {
    if (!existsSync(path)) throw new Refusal("Berth no longer has it");
    // The name goes into a header unquoted.
    const file = new InputFile(
      () => createReadStream(path, { highWaterMark: MB }),
      name.replace(/[\p{Cc}";\\/]/gu, "_"),
    );
    switch (kind) {
      case "image":
        return api.sendPhoto(chat, file, { caption });
      case "video":
        return api.sendVideo(chat, file, { caption, supports_streaming: true });
      case "file":
        return api.sendDocument(chat, file, { caption });
    }
  }

  return async ({ chat, subject, content }, batch, failures) => {
    switch (content.type) {
      case "text": {
        const { text, silent, replyTo, buttons = [], key } = content;
        const sent = await api.sendMessage(
          chat,
          text,
          {
            ...NO_PREVIEW,
            disable_notification: silent,
            reply_parameters: replyTo ? { message_id: replyTo, allow_sending_without_reply: true } : undefined,
            ...keyboard(buttons),
          },
          within(CALL_MS),
        );
        if (subject) index.writeSubject(batch, chat, sent.message_id, subject);
        if (key) index.writeOpen(batch, chat, key, { id: sent.message_id, text, buttons });
        return;
      }
      case "file": {
        const sent = await sendFile(chat, content).catch(async (error: unknown) => {
          if (failures < FILE_TRIES || (error instanceof GrammyError && error.error_code < 500)) throw error;
          // Telegram answers, so it is this file that fails, and the chat must not wait on it for ever.
          await api.getMe(within(CALL_MS));
          throw new Refusal("the upload kept failing");
        });
        if (subject) index.writeSubject(batch, chat, sent.message_id, subject);
        return;
      }
      case "seen":
        await api.setMessageReaction(chat, content.message, [{ type: "emoji", emoji: "👀" }], {}, within(CALL_MS));
        return;
      case "edit": {
        const { key, footer, buttons = [] } = content;
        const open = await index.readOpen(chat, key);
        if (!open) return;
        const body = content.text ?? open.text;
        const text = clip(footer ? body.slice(0, body.lastIndexOf("\n") + 1) + footer : body, TEXT_CHARS);
        const edited = { id: open.id, text, buttons };
        index.writeOpen(batch, chat, key, content.buttons ? edited : null);
        if (isDeepStrictEqual(edited, open)) return;
        await api.editMessageText(chat, open.id, text, { ...NO_PREVIEW, ...keyboard(buttons) }, within(CALL_MS));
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
  if (content.type === "text" && reason.startsWith("Bad Request") && !content.text.startsWith(REFUSED)) {
    const footer = clip(content.text.slice(content.text.lastIndexOf("\n") + 1), 200);
    return { instead: { type: "text", text: `${REFUSED} (${reason}). Ask for it as a file. It ended:\n\n${footer}` } };
  }
  if (content.type !== "file") return { instead: null };
  if (content.kind !== "file") return { instead: { ...content, kind: "file" } };
  return { instead: { type: "text", text: `Could not send ${content.name} (${reason}). It is still in the session.` } };
}
