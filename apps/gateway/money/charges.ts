// Charges on their way to Redis. While it is away they wait in a file, and still count.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { Redis } from "ioredis";
import * as z from "zod";
import { tryJson } from "../../shared/json.ts";
import { Charge, writeCharge } from "../../shared/store/ledger.ts";

const Spooled = z.object({ version: z.literal(1), charges: z.array(Charge) });

export class Charges {
  readonly unsent = new Set<Charge>();
  readonly #redis: Redis;
  readonly #path: string;
  #isSpooled: boolean;

  constructor(redis: Redis, path: string) {
    this.#redis = redis;
    this.#path = path;
    for (const charge of (existsSync(path) && tryJson(Spooled, readFileSync(path, "utf8"))?.charges) || [])
      this.unsent.add(charge);
    this.#isSpooled = this.unsent.size > 0;
  }

  async add(charge: Charge): Promise<void> {
    this.unsent.add(charge);
    if (!(await this.#send(charge))) this.#spool();
  }

  async flush(): Promise<void> {
    if (!this.#isSpooled) return;
    for (const charge of this.unsent) if (!(await this.#send(charge))) return;
    this.#spool();
  }

  async #send(charge: Charge): Promise<boolean> {
    const isStored =
      this.#redis.status === "ready" &&
      (await writeCharge(this.#redis, charge).then(
        () => true,
        () => false,
      ));
    if (isStored) this.unsent.delete(charge);
    return isStored;
  }

  #spool(): void {
    this.#isSpooled = true;
    writeFileSync(`${this.#path}.draft`, JSON.stringify({ version: 1, charges: [...this.unsent] }));
    renameSync(`${this.#path}.draft`, this.#path);
    this.#isSpooled = this.unsent.size > 0;
  }
}
