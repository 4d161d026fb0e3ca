import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const FOLDER = "/run/berth";

export interface Identity {
  /** Kept in a volume because two engines can report the same id. */
  host: string;
  redisPassword: string;
  /** Proves to the bot that a caller is one of Berth's services. */
  serviceKey: string;
}

/** The redis service makes these on the first start, the password last. */
export async function readIdentity(): Promise<Identity> {
  while (!existsSync(`${FOLDER}/redis-password`)) await sleep(100);
  const read = (name: string) => readFileSync(`${FOLDER}/${name}`, "utf8");
  return { host: read("host-id"), redisPassword: read("redis-password"), serviceKey: read("service-key") };
}
