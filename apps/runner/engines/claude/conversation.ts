// Which of Claude Code's conversations is this session's.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { tryJson } from "../../../shared/json.ts";
import { type Volume, writeState } from "../../volume.ts";
import { configFolder } from "./launch.ts";

const FILE = "claude.json";
const Saved = z.object({ id: z.uuid(), hasBegun: z.boolean(), model: z.string().optional() });
type Saved = z.infer<typeof Saved>;

export class Conversation {
  readonly #volume: Volume;
  #saved: Saved;

  constructor(volume: Volume) {
    this.#volume = volume;
    const path = join(volume.state, FILE);
    const saved = existsSync(path) ? tryJson(Saved, readFileSync(path, "utf8")) : null;
    this.#saved = saved ?? { id: randomUUID(), hasBegun: false };
    if (!saved) this.update({});
  }

  get saved(): Readonly<Saved> {
    return this.#saved;
  }

  /** A process that never got a message leaves no transcript, and so nothing to resume. */
  hasTranscript(): boolean {
    const project = this.#volume.workspace.replace(/[^a-zA-Z0-9]/g, "-");
    return existsSync(join(configFolder(this.#volume.home), "projects", project, `${this.#saved.id}.jsonl`));
  }

  /** The old transcript, if there is one, stays on the volume. */
  startAfresh(): void {
    this.update({ id: randomUUID(), hasBegun: false });
  }

  update(change: Partial<Saved>): void {
    this.#saved = { ...this.#saved, ...change };
    writeState(this.#volume, FILE, JSON.stringify(this.#saved));
  }
}
