import { type Api, GrammyError } from "grammy";
import { Refusal } from "../../shared/errors.ts";

/** Streams a file that the user sent. Its URL holds the bot's token, so only the bot may fetch it. */
export function createDownload(api: Api, apiRoot: string) {
  return async (fileId: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> => {
    const file = await api.getFile(fileId).catch((error: unknown) => {
      if (!(error instanceof GrammyError) || error.error_code !== 400) throw error;
      throw new Refusal(
        error.description.includes("too big")
          ? "Telegram lets a bot download 20 MB at most. Send a smaller file, or a link to it."
          : "Telegram no longer has it. Send it again.",
      );
    });
    const response = await fetch(`${apiRoot}/file/bot${api.token}/${file.file_path}`, { signal });
    if (response.ok && response.body) return response.body;
    if (response.status === 404) throw new Refusal("Telegram would not hand it over. Send it again.");
    throw new Error(`Telegram answered a download with ${response.status}.`);
  };
}
