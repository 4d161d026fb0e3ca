// The files that a user sent. Their URLs hold the bot's token, so only the bot may fetch them.
import { open } from "node:fs/promises";
import { normalize } from "node:path";
import { type Api, GrammyError } from "grammy";
import { Refusal } from "../../shared/errors.ts";
import { MB } from "../../shared/limits.ts";
import { size } from "../../shared/words.ts";
import type { Attachment } from "./reading.ts";
import { within } from "./signal.ts";

const CLOUD_BYTES = 20 * MB;
const TOO_BIG = `Telegram lets a bot download ${size(CLOUD_BYTES)} at most. Send a smaller file, or a link to it.`;
/** A self-hosted server with `--local` serves no downloads, and names a file in its folder instead. */
const LOCAL_FOLDER = "/var/lib/telegram-bot-api/";

const isTooBig = (error: unknown) => error instanceof GrammyError && error.description.includes("too big");

export function createDownload(api: Api, apiRoot: string) {
  return async (fileId: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> => {
    const { file_path: path = "" } = await api.getFile(fileId).catch((error: unknown) => {
      if (!(error instanceof GrammyError) || error.error_code !== 400) throw error;
      throw new Refusal(isTooBig(error) ? TOO_BIG : "Telegram no longer has it. Send it again.");
    });
    const local = normalize(path).startsWith(LOCAL_FOLDER) ? await open(path).catch(() => null) : null;
    if (local) return local.createReadStream({ signal, highWaterMark: MB });

    const response = await fetch(`${apiRoot}/file/bot${api.token}/${path}`, { signal });
    if (response.ok && response.body) return response.body;
    if (response.status !== 404) throw new Error(`Telegram answered a download with ${response.status}.`);
    if (path.startsWith("/"))
      throw new Refusal(`The Bot API server keeps it in its own folder. Mount that in the bot, at ${LOCAL_FOLDER}.`);
    throw new Refusal("Telegram would not hand it over. Send it again.");
  };
}

export type Download = ReturnType<typeof createDownload>;

/** Refuses before a session is started for it. A server that takes large files is still fetching when this gives up. */
export async function checkSizes(api: Api, files: Attachment[]): Promise<void> {
  const large = files.find(({ bytes = 0 }) => bytes > CLOUD_BYTES);
  if (large && (await api.getFile(large.ref, within(1000)).then(() => false, isTooBig)))
    throw new Refusal(`${large.name} is ${size(large.bytes ?? 0)}, so your message was not passed on. ${TOO_BIG}`);
}
