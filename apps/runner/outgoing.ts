// What the agent sends to its user.
import { createReadStream } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { Readable } from "node:stream";
import { codeOf, messageOf, Refusal } from "../shared/errors.ts";
import { LIMITS, MB } from "../shared/limits.ts";
import type { FileKind, TurnEnded } from "../shared/protocol.ts";
import { clip, size } from "../shared/words.ts";
import type { Link } from "./link.ts";
import type { Transfers } from "./transfers.ts";
import type { Volume } from "./volume.ts";

/** How much of an answer is shown in the chat when the whole of it comes as a file. */
const OPENING_CHARS = 3000;

async function sizeOf(path: string): Promise<number> {
  const [stats] = await Promise.all([stat(path), access(path, constants.R_OK)]).catch((error: unknown) => {
    throw new Refusal(
      codeOf(error) === "ENOENT" ? `No such file: ${path}` : `Cannot read ${path} (${String(codeOf(error))}).`,
    );
  });
  if (!stats.isFile()) throw new Refusal(`${path} is not a regular file. Pack a folder into an archive first.`);
  if (stats.size === 0) throw new Refusal(`${path} is empty, and Telegram takes no empty files.`);
  if (stats.size > LIMITS.fileOutBytes) {
    const sizes = `${size(stats.size)}, and Telegram takes ${size(LIMITS.fileOutBytes)}`;
    throw new Refusal(`${path} is too large: it is ${sizes}. Compress or split it.`);
  }
  return stats.size;
}

export function createOutgoing(volume: Volume, link: Link, transfers: Transfers) {
  return {
    message: (text: string) => link.say({ type: "message", text }),

    async file(kind: FileKind, given: string, caption: string, signal: AbortSignal): Promise<void> {
      const path = resolve(volume.workspace, given.replace(/^~(?=\/)/, volume.home));
      const bytes = await sizeOf(path);
      const upload = await transfers.upload(
        () => createReadStream(path, { end: bytes - 1, highWaterMark: MB }),
        bytes,
        signal,
      );
      await link.say({ type: "file", upload, kind, name: clip(basename(path), LIMITS.nameChars), caption });
    },

    /** An answer too long for the link goes ahead as a file, and the turn ends with its opening. */
    async fit(turn: TurnEnded): Promise<TurnEnded> {
      if (turn.text.length <= LIMITS.textChars) return turn;
      const whole = Buffer.from(turn.text);
      try {
        const upload = await transfers.upload(() => Readable.from([whole]), whole.length, new AbortController().signal);
        await link.say({ type: "file", upload, kind: "file", name: "answer.md", caption: "" });
        return { ...turn, text: `${clip(turn.text, OPENING_CHARS)}\n\nThe whole answer is in answer.md, above.` };
      } catch (error) {
        return {
          ...turn,
          text: `${clip(turn.text, OPENING_CHARS)}\n\nThe rest could not be sent. ${messageOf(error)}`,
        };
      }
    },
  };
}

export type Outgoing = ReturnType<typeof createOutgoing>;
