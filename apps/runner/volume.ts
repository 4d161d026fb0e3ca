// The layout of a session's volume, which is the agent's home.
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

export interface Volume {
  workspace: string;
  uploads: string;
  /** Berth's own files. The folder's name carries the version of their format. */
  state: string;
  home: string;
}

/** A workspace is the whole scaffold or not there at all, even if the first start was cut short. */
export function openVolume(home: string, scaffold: string): Volume {
  const workspace = join(home, "workspace");
  const state = join(home, ".berth", "v1");
  mkdirSync(state, { recursive: true });
  if (!existsSync(workspace)) {
    const draft = join(state, "workspace-draft");
    rmSync(draft, { recursive: true, force: true });
    cpSync(scaffold, draft, { recursive: true, verbatimSymlinks: true });
    renameSync(draft, workspace);
  }
  return { home, workspace, uploads: join(workspace, "uploads"), state };
}
