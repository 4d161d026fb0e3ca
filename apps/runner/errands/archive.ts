// A folder as a ZIP, which a phone can open.
import { createWriteStream } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { ZipFile } from "yazl";
import { Refusal } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { count, size } from "../../shared/words.ts";
import { walk } from "../walk.ts";

const MOST_FILES = 20_000;
const BULK = new Set([".git", "node_modules", ".venv", "__pycache__"]);

/** Resolves to a caption that says what is in it, and what is not. */
export async function writeArchive(folder: string, name: string, to: string): Promise<string> {
  const files: string[] = [];
  const leftOut = new Set<string>();
  for await (const { path, isFile } of walk(folder, (inner) => !BULK.has(inner))) {
    if (!isFile) leftOut.add(BULK.has(basename(path)) ? basename(path) : "links and special files");
    else if (files.push(path) > MOST_FILES)
      throw new Refusal(`${name} has over ${MOST_FILES} files. Get a folder in it.`);
  }
  if (files.length === 0) throw new Refusal(`${name} has no files in it.`);

  const zip = new ZipFile();
  const failure = Promise.withResolvers<never>();
  zip.on("error", failure.reject);
  // A ZIP takes a backslash for a slash, and a colon for a drive.
  for (const path of files) zip.addFile(join(folder, path), join(name, path).replace(/[\\:]/g, "_"));
  zip.end();
  async function* limited(chunks: AsyncIterable<string | Buffer>) {
    let bytes = 0;
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > LIMITS.fileOutBytes)
        throw new Refusal(`${name} packs to over ${size(LIMITS.fileOutBytes)}, Telegram's limit. Get a folder in it.`);
      yield chunk;
    }
  }
  await Promise.race([failure.promise, pipeline(zip.outputStream, limited, createWriteStream(to))]);
  return `${count(files.length, "file")}${leftOut.size > 0 ? `, without ${[...leftOut].join(", ")}` : ""}.`;
}
