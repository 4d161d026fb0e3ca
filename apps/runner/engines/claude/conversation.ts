// Which of Claude Code's conversations is this session's.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { tryJson } from "../../../shared/json.ts";
import { type Volume, writeState } from "../../volume.ts";

export const configFolder = (home: string) => join(home, ".claude");

const FILE = "claude.json";
const Saved = z.object({
  id: z.uuid(),
  hasBegun: z.boolean(),
  model: z.string().optional(),
  effort: z.string().optional(),
  earlier: z.array(z.uuid()).default([]),
});
type Saved = z.infer<typeof Saved>;

export class Conversation {
  readonly #volume: Volume;
  #saved: Saved;

  constructor(volume: Volume) {
    this.#volume = volume;
    const path = join(volume.state, FILE);
    const saved = existsSync(path) ? tryJson(Saved, readFileSync(path, "utf8")) : null;
    this.#saved = saved ?? { id: randomUUID(), hasBegun: false, earlier: [] };
    if (!saved) this.update({});
  }

  get saved(): Readonly<Saved> {
    return this.#saved;
  }

  /** A process that never got a message leaves no transcript, and so nothing to resume. */
  hasTranscript(): boolean {
    return existsSync(this.#pathOf(this.#saved.id));
  }

  get transcripts(): string[] {
    return [...this.#saved.earlier, this.#saved.id].map((id) => this.#pathOf(id));
  }

  /** The old transcript, if there is one, stays on the volume. */
  moveOn(id: string = randomUUID()): void {
    const { earlier, id: old } = this.#saved;
    this.update({ id, hasBegun: false, earlier: this.hasTranscript() ? [...earlier, old] : earlier });
  }

  #pathOf(id: string): string {
    const project = this.#volume.workspace.replace(/[^a-zA-Z0-9]/g, "-");
    return join(configFolder(this.#volume.home), "projects", project, `${id}.jsonl`);
  }

  update(change: Partial<Saved>): void {
    this.#saved = { ...this.#saved, ...change };
    writeState(this.#volume, FILE, JSON.stringify(this.#saved));
  }
}
