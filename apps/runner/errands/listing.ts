import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { ENTRIES_PER_PAGE, type Listing } from "../../shared/errands.ts";

/** One page of a folder: folders first, and hidden names last. */
export async function list(folder: string, shownAs: string, wanted: number): Promise<Listing> {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const all = (await readdir(folder, { withFileTypes: true }))
    .map((entry) => ({ name: entry.name, rank: (entry.name.startsWith(".") ? 2 : 0) + (entry.isDirectory() ? 0 : 1) }))
    .sort((a, b) => a.rank - b.rank || compare(a.name, b.name));
  const page = Math.max(0, Math.min(wanted, Math.ceil(all.length / ENTRIES_PER_PAGE) - 1));
  const entries = all.slice(page * ENTRIES_PER_PAGE, (page + 1) * ENTRIES_PER_PAGE).map(async ({ name }) => {
    const stats = await stat(join(folder, name)).catch(() => null);
    return { name, bytes: stats?.isDirectory() ? null : (stats?.size ?? 0) };
  });
  return { kind: "listing", path: shownAs, page, total: all.length, entries: await Promise.all(entries) };
}
