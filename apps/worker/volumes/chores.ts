// Work on volumes that the bot asks for. The order is read again first, so a chore that waited long does no harm.
import type { Redis } from "ioredis";
import { type Chore, readOrder } from "../../shared/store/orders.ts";
import { sendReport } from "../../shared/store/reports.ts";
import type { Disk } from "../host/disk.ts";
import type { Janitor } from "../host/janitor.ts";
import type { Sandboxes } from "../sandboxes/sandboxes.ts";
import type { Backups } from "./backups.ts";
import type { Volume, Volumes } from "./volumes.ts";

interface Parts {
  redis: Redis;
  host: string;
  limitBytes: number;
  volumes: Volumes;
  sandboxes: Sandboxes;
  backups: Backups;
  janitor: Janitor;
  disk: Disk;
}

export function createChores({ redis, host, limitBytes, volumes, sandboxes, backups, janitor, disk }: Parts) {
  async function ownVolume(session: string): Promise<Volume | null> {
    const order = await readOrder(redis, session);
    if (order?.host !== host || order.standing === "deleted" || order.awake?.restore) return null;
    const volume = { session, placement: order.placement };
    return (await volumes.exists(volume)) ? volume : null;
  }

  async function measure(volume: Volume): Promise<void> {
    const [usage, scratchBytes] = await Promise.all([volumes.measure(volume), sandboxes.scratchBytes(volume.session)]);
    await sendReport(redis, { type: "measured", ...volume, usage, scratchBytes, limitBytes });
  }

  return async (chore: Chore): Promise<void> => {
    if (!("session" in chore)) {
      if (chore.type === "back-up-records") return backups.backUpRecords();
      return disk.withRoom(() => janitor.prune());
    }
    if (chore.type === "delete") {
      if ((await readOrder(redis, chore.session))?.standing !== "deleted") return;
      await disk.withRoom(async () => {
        for (const volume of await volumes.list(chore.session)) await volumes.remove(volume);
      });
      return backups.forget(chore.session);
    }

    const volume = await ownVolume(chore.session);
    if (!volume) return;
    if (chore.type !== "back-up") {
      if (chore.type === "clear-caches") await disk.withRoom(() => volumes.clearCaches(volume));
      return measure(volume);
    }
    const [at, { repository }] = [Date.now(), backups];
    if (repository === null) return;
    const snapshot = { id: await backups.backUp(volume), repository, at, version: chore.version };
    await sendReport(redis, { type: "backed-up", ...volume, snapshot });
  };
}

export type Chores = ReturnType<typeof createChores>;
