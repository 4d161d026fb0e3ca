// What the runner does for the user by itself.
import { realpath, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, relative } from "node:path";
import type { ErrandResult, Job } from "../../shared/errands.ts";
import { Refusal } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { clip } from "../../shared/words.ts";
import type { Engine } from "../engines/engine.ts";
import { locate, unreadable, uploadFile, withScratch } from "../outgoing/files.ts";
import type { Transfers } from "../transfers.ts";
import type { Volume } from "../volume.ts";
import { writeArchive } from "./archive.ts";
import { writeExport } from "./export.ts";
import { list } from "./listing.ts";

export interface Parts {
  volume: Volume;
  engine: Promise<Engine>;
  transfers: Transfers;
}

const isWithin = (folder: string, path: string) => path === folder || path.startsWith(`${folder}/`);

export async function runErrand(job: Job, { volume, engine, transfers }: Parts): Promise<ErrandResult> {
  async function send(path: string, name: string, caption = ""): Promise<ErrandResult> {
    return {
      kind: "file",
      upload: await uploadFile(transfers, path, name),
      name: clip(name, LIMITS.nameChars),
      caption,
    };
  }

  if (job.kind === "skills") return { kind: "skills", commands: await (await engine).commands() };
  if (job.kind === "export") {
    return withScratch(async (path) => {
      await writeExport((await engine).transcript(), job.format, path);
      return send(path, `transcript.${job.format}`);
    });
  }

  // The runner can read what the agent cannot, its own /proc for one, and the agent makes the links.
  const asked = locate(volume, job.path);
  const path = await realpath(asked).catch(unreadable(job.path));
  if (!isWithin(volume.home, path) && !isWithin(tmpdir(), path))
    throw new Refusal(`${job.path} is outside the agent's home folder and /tmp.`);
  const name = basename(asked);
  if (!(await stat(path)).isDirectory()) return send(path, name);
  if (job.kind === "browse")
    return list(path, isWithin(volume.workspace, path) ? relative(volume.workspace, path) : path, job.page);
  return withScratch(async (zip) => send(zip, `${name}.zip`, await writeArchive(path, name, zip)));
}
