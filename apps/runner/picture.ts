import { open } from "node:fs/promises";
import { MB } from "../shared/limits.ts";

/** What a file's own header says of it, whatever its name. Null if it is no picture. */
export async function readPicture(path: string): Promise<{ type?: string; width: number; height: number } | null> {
  const [file, { imageSize }] = await Promise.all([open(path), import("image-size")]);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(MB), 0, MB, 0);
    return imageSize(buffer.subarray(0, bytesRead));
  } catch {
    return null;
  } finally {
    await file.close();
  }
}
