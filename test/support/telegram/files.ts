import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { extname } from "node:path";
import { readImageHeader } from "../image.ts";
import { Upload } from "./params.ts";
import { badRequest, Refusal } from "./refusal.ts";

export type FileKind = "photo" | "video" | "document" | "audio" | "voice" | "video_note";
export type ChatFile = { kind: FileKind; name: string; bytes: Buffer };

const MB = 1024 * 1024;

/** The files that Telegram holds, from either side of a chat. */
export class Files {
  downloadBytes = 20 * MB;
  folder?: { here: string; there: string };
  #byId = new Map<string, ChatFile>();
  #byPath = new Map<string, ChatFile>();

  /** Keeps a file, and gives the fields that describe it in a Message. */
  store(file: ChatFile, mime?: string) {
    if (file.kind === "voice" || file.kind === "video_note")
      return { [file.kind]: { ...this.#keep(file), duration: 2, mime_type: mime } };
    if (file.kind !== "photo") return { [file.kind]: { ...this.#keep(file), file_name: file.name, mime_type: mime } };
    const { width = 1280, height = 960 } = readImageHeader(file.bytes) ?? {};
    // A photo comes in several sizes, the smallest first.
    const thumbnail = this.#keep({ ...file, bytes: Buffer.from("-") });
    return {
      photo: [
        { ...thumbnail, width: Math.ceil(width / 8), height: Math.ceil(height / 8) },
        { ...this.#keep(file), width, height },
      ],
    };
  }

  /** Checks what the bot sends: an upload, or the id of a stored file. */
  accept(kind: FileKind, input?: Upload | string): ChatFile {
    if (!input) throw badRequest(`there is no ${kind} in the request`);
    const source = input instanceof Upload ? input : this.#byId.get(input);
    if (!source) throw badRequest("wrong file identifier/HTTP URL specified");
    const { name, bytes } = source;
    if (bytes.length === 0) throw badRequest("file must be non-empty");
    if (bytes.length > 50 * MB) throw new Refusal(413, "Request Entity Too Large");
    if (kind === "photo") checkPhoto(bytes);
    return { kind, name, bytes };
  }

  prepareDownload(id: string) {
    const file = this.#byId.get(id);
    if (!file) throw badRequest("invalid file_id");
    if (file.bytes.length > this.downloadBytes) throw badRequest("file is too big");
    if (this.folder) {
      writeFileSync(`${this.folder.here}/${id}`, file.bytes);
      return { ...describe(id, file), file_path: `${this.folder.there}/${id}` };
    }
    const path = `${file.kind}s/file_${this.#byPath.size}${extname(file.name).replace(/[^\w.]/g, "")}`;
    this.#byPath.set(path, file);
    return { ...describe(id, file), file_path: path };
  }

  download(path: string) {
    const file = this.#byPath.get(path);
    if (!file) throw new Refusal(404, "Not Found");
    return file.bytes;
  }

  #keep(file: ChatFile) {
    const id = randomUUID();
    this.#byId.set(id, file);
    return describe(id, file);
  }
}

const describe = (id: string, { bytes }: ChatFile) => ({
  file_id: id,
  file_unique_id: id.slice(0, 8),
  file_size: bytes.length,
});

function checkPhoto(bytes: Buffer) {
  if (bytes.length > 10 * MB) throw badRequest(`file of size ${bytes.length} bytes is too big for a photo`);
  const image = readImageHeader(bytes);
  if (!image) throw badRequest("IMAGE_PROCESS_FAILED");
  const { width, height } = image;
  const ratio = Math.max(width, height) / Math.min(width, height);
  if (width + height > 10_000 || !(ratio <= 20)) throw badRequest("PHOTO_INVALID_DIMENSIONS");
}
