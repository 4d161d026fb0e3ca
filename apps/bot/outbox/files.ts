// Sends one file, or several images as an album.
import { createReadStream, existsSync } from "node:fs";
import { type Api, InputFile } from "grammy";
import type { Message } from "grammy/types";
import { Refusal } from "../../shared/errors.ts";
import { MB } from "../../shared/limits.ts";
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

export async function sendFiles(
  api: Api,
  chat: number,
  topic: number | undefined,
  first: ContentOf<"file">,
  others: ContentOf<"file">[],
): Promise<Message[]> {
  const how = { message_thread_id: topic, disable_notification: [first, ...others].every(({ silent }) => silent) };
  if (others.length > 0)
    return api.sendMediaGroup(
      chat,
      [first, ...others].map((file) => ({ type: "photo", ...partsOf(file) }) as const),
      how,
    );
  const { media, ...caption } = partsOf(first);
  switch (first.kind) {
    case "image":
      return [await api.sendPhoto(chat, media, { ...how, ...caption })];
    case "video":
      return [await api.sendVideo(chat, media, { ...how, ...caption, ...first.video, supports_streaming: true })];
    case "file":
      return [await api.sendDocument(chat, media, { ...how, ...caption })];
  }
}
