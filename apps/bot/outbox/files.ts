// Sends one file, or several images as an album.
import { createReadStream, existsSync } from "node:fs";
import { type Api, InputFile } from "grammy";
import type { Message } from "grammy/types";
import { Refusal } from "../../shared/errors.ts";
import { MB } from "../../shared/limits.ts";
import { join, rich, slice } from "../text/rich.ts";
import { CAPTION_CHARS, split } from "../text/split.ts";
import type { ContentOf } from "./letter.ts";

function partsOf({ source, name, text, entities }: ContentOf<"file">) {
  if ("path" in source && !existsSync(source.path)) throw new Refusal("Berth no longer has it");
  const bytes =
    "path" in source ? () => createReadStream(source.path, { highWaterMark: MB }) : Buffer.from(source.text);
  // The name goes into a header unquoted.
  return {
    media: new InputFile(bytes, name.replace(/[\p{Cc}";\\/]/gu, "_")),
    caption: text,
    caption_entities: entities,
  };
}

/** A client shows an album's caption only where just one of its images has any. A last line that all share is said once. */
function withOneCaption(files: ContentOf<"file">[]): ContentOf<"file">[] {
  const captions = files.map(({ text, entities = [] }) => ({ text, entities }));
  const [first = rich("")] = captions;
  const last = slice(first, first.text.lastIndexOf("\n") + 1);
  const shared = captions.every(({ text }) => `\n${text}`.endsWith(`\n${last.text}`)) ? last : rich("");
  const lines = captions.map((caption, at) => {
    const own = slice(caption, 0, caption.text.slice(0, caption.text.length - shared.text.length).trimEnd().length);
    return own.text && join([`${at + 1}. `, own]);
  });
  const [all = rich(""), tooMuch] = split(join([join(lines, "\n"), shared], "\n\n"), CAPTION_CHARS);
  return tooMuch ? files : files.map((file, at) => ({ ...file, ...(at === 0 ? all : rich("")) }));
}

export async function sendFiles(
  api: Api,
  chat: number,
  topic: number | undefined,
  first: ContentOf<"file">,
  others: ContentOf<"file">[],
): Promise<Message[]> {
  const how = { message_thread_id: topic, disable_notification: [first, ...others].every(({ silent }) => silent) };
  if (others.length > 0) {
    const photos = withOneCaption([first, ...others]).map((file) => ({ type: "photo", ...partsOf(file) }) as const);
    return api.sendMediaGroup(chat, photos, how);
  }
  const { media, ...caption } = partsOf(first);
  switch (first.kind) {
    case "image":
      return [await api.sendPhoto(chat, media, { ...how, ...caption })];
    case "video":
      return [await api.sendVideo(chat, media, { ...how, ...caption, ...first.video, supports_streaming: true })];
    case "file":
      return [await api.sendDocument(chat, media, { ...how, ...caption, disable_content_type_detection: true })];
  }
}
