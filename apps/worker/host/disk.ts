// The file system that holds Docker's volumes, seen through one of them.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { rm, statfs } from "node:fs/promises";
import { promisify } from "node:util";
import { HOST_FOLDER } from "../../shared/identity.ts";
import { MB } from "../../shared/limits.ts";

/** Docker needs some room even to delete. This file keeps it, and gives it up for that alone. */
const BALLAST = `${HOST_FOLDER}/ballast`;
const BALLAST_BYTES = 32 * MB;

async function read(): Promise<{ usedBytes: number; freeBytes: number }> {
  const { blocks, bfree, bavail, bsize } = await statfs(HOST_FOLDER);
  return { usedBytes: (blocks - bfree) * bsize, freeBytes: bavail * bsize };
}

export const disk = {
  read,

  async keepBallast(): Promise<void> {
    if (existsSync(BALLAST) || (await read()).freeBytes < 4 * BALLAST_BYTES) return;
    await promisify(execFile)("fallocate", ["--length", String(BALLAST_BYTES), BALLAST]);
  },

  withRoom: (freeSomeSpace: () => Promise<void>): Promise<void> =>
    freeSomeSpace().catch(async (error: unknown) => {
      if ((await read()).freeBytes >= BALLAST_BYTES) throw error;
      await rm(BALLAST, { force: true });
      await freeSomeSpace();
    }),
};

export type Disk = typeof disk;
