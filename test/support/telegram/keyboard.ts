import { badRequest } from "./refusal.ts";
import { isLinkable } from "./text.ts";

export type Button = { text: string; callback_data?: string; url?: string; copy_text?: { text: string } };

export function readKeyboard(markup?: { inline_keyboard?: Button[][] }): Button[][] {
  const rows = markup?.inline_keyboard ?? [];
  if (!Array.isArray(rows) || !rows.every(Array.isArray)) {
    throw badRequest('field "inline_keyboard" of the InlineKeyboardMarkup must be an Array of Arrays');
  }
  const buttons = rows.flat();
  buttons.forEach(checkButton);
  const tooLong = buttons.length > 100 || Buffer.byteLength(JSON.stringify(rows)) > 10_000;
  // Telegram cuts a row at eight buttons without a word. A refusal lets a test see the loss.
  if (tooLong || rows.some((row) => row.length > 8)) throw badRequest("reply markup is too long");
  return rows.filter((row) => row.length > 0);
}

function checkButton({ text, callback_data: data, url, copy_text: copy }: Button) {
  if (!text) throw badRequest('can\'t parse inline keyboard button: Field "text" must be a non-empty String');
  if (!text.isWellFormed()) throw badRequest("inline keyboard button text must be encoded in UTF-8");
  if (!data && !url && !copy) throw badRequest("text buttons are unallowed in the inline keyboard");
  if (data && Buffer.byteLength(data) > 64) throw badRequest("BUTTON_DATA_INVALID");
  if (url && !isLinkable(url)) throw badRequest(`inline keyboard button URL '${url}' is invalid: Wrong HTTP URL`);
  if (copy && (!copy.text || copy.text.length > 256)) throw badRequest("BUTTON_COPY_TEXT_INVALID");
}
