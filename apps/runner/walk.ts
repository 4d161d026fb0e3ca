import { opendir } from "node:fs/promises";
import { join } from "node:path";

/** Everything but the folders that it enters, by its path from `root`. It follows no link. */
export async function* walk(
  root: string,
  enters: (folder: string) => boolean = () => true,
): AsyncGenerator<{ path: string; isFile: boolean }> {
  for (let folders = [""], folder; (folder = folders.pop()) !== undefined;) {
    for await (const entry of await opendir(join(root, folder))) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && enters(entry.name)) folders.push(path);
      else yield { path, isFile: entry.isFile() };
    }
  }
}
