// The layout of a session's volume, which is the agent's home.
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SEAL_FILE, STATE_FOLDER } from "../shared/protocol.ts";

export interface Volume {
  workspace: string;
  uploads: string;
  /** Outside the workspace, where no project's own folder can be taken for it. */
  outbox: string;
  state: string;
  home: string;
}

/** A workspace is the whole scaffold or not there at all, even if the first start was cut short. */
export function openVolume(home: string, scaffold: string): Volume {
  const workspace = join(home, "workspace");
  const state = join(home, STATE_FOLDER);
  mkdirSync(state, { recursive: true });
  if (!existsSync(workspace)) {
    const draft = join(state, "workspace-draft");
    rmSync(draft, { recursive: true, force: true });
    cpSync(scaffold, draft, { recursive: true, verbatimSymlinks: true });
    renameSync(draft, workspace);
  }
  return { home, workspace, uploads: join(workspace, "uploads"), outbox: join(home, "outbox"), state };
}

/** The file is whole or as it was. A full disk must not end the sandbox, where the agent may be about to make room. */
export function writeState({ state }: Volume, name: string, text: string): void {
  try {
    mkdirSync(state, { recursive: true });
    writeFileSync(join(state, `${name}.draft`), text);
    renameSync(join(state, `${name}.draft`), join(state, name));
  } catch {}
}

/** If the new seal cannot be written, the old one must not stay: it may say that this is an unused spare. */
export function writeSeal(volume: Volume, seal: string): void {
  rmSync(join(volume.state, SEAL_FILE), { force: true, recursive: true });
  writeState(volume, SEAL_FILE, seal);
}
