// What the owner is told about hosts. The same thing is said once a day at most.
import type { Redis } from "ioredis";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../shared/limits.ts";
import type { Heartbeat } from "../../shared/store/hosts.ts";
import { size } from "../../shared/words.ts";
import type { Host, Registry } from "./registry.ts";

const WARN_AT_PERCENT = 80;
const toldKey = (host: string, kind: string) => `berth:told:${host}:${kind}`;

export const percentUsed = ({ usedBytes, freeBytes }: Heartbeat["disk"]) =>
  Math.floor((100 * usedBytes) / (usedBytes + freeBytes));

interface Alert {
  kind: string;
  /** How long it must last before it is worth a message. */
  afterMs: number;
  text: string;
}

function alertsOf({ name, pulse }: Host): Alert[] {
  if (!pulse) return [];
  const { disk, shortOf, backupTrouble, repository } = pulse;
  const alerts: (Alert | false)[] = [
    shortOf === "disk" && {
      kind: "no-disk",
      afterMs: 0,
      text: `${name} has only ${size(disk.freeBytes)} of disk left, so it takes no new sessions. /disk makes room.`,
    },
    shortOf !== "disk" &&
      percentUsed(disk) >= WARN_AT_PERCENT && {
        kind: "disk",
        afterMs: 0,
        text: `The disk of ${name} is ${percentUsed(disk)}% full. /disk shows what takes the room.`,
      },
    shortOf === "memory" && {
      kind: "no-memory",
      afterMs: 5 * SECOND_MS,
      text: `${name} is low on memory, so it takes no new sessions for now. /status shows what is running.`,
    },
    backupTrouble !== null && {
      kind: "backups",
      afterMs: repository ? 20 * MINUTE_MS : 10 * SECOND_MS,
      text: `Backups fail on ${name}. Check the BACKUP_ settings there.\n\n${backupTrouble}`,
    },
  ];
  return alerts.filter((alert) => alert !== false);
}

export function createAlerts(
  redis: Redis,
  registry: Registry,
  tellOwner: (text: string) => Promise<void>,
): () => Promise<void> {
  let since = new Map<string, number>();
  return async () => {
    const earlier = since;
    since = new Map();
    for (const host of registry.all()) {
      for (const { kind, afterMs, text } of alertsOf(host)) {
        const key = toldKey(host.id, kind);
        const began = earlier.get(key) ?? Date.now();
        since.set(key, began);
        if (Date.now() - began < afterMs || (await redis.exists(key))) continue;
        await tellOwner(text);
        await redis.set(key, 1, "PX", DAY_MS);
      }
    }
  };
}
