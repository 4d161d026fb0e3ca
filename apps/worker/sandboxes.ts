// Docker's side of a sandbox. Every step can be repeated, by this worker or another.
import type Docker from "dockerode";
import type { Ending } from "../shared/store/reports.ts";
import { clip } from "../shared/words.ts";
import type { Launch } from "./box.ts";
import { CONFLICT, labelsFor, nameFor, NOT_FOUND, NOT_MODIFIED, RUN_LABEL, textOfLogs, unless } from "./docker.ts";
import type { Networks } from "./networks.ts";
import type { ScaffoldVolumes } from "./scaffolds.ts";

export interface Sandbox {
  id: string;
  run: number;
  phase: "created" | "running" | "exited";
}

interface Parts {
  docker: Docker;
  stack: string;
  networks: Networks;
  scaffoldVolume: ScaffoldVolumes;
  describe: (launch: Launch) => Docker.ContainerCreateOptions;
}

export function createSandboxes({ docker, stack, networks, scaffoldVolume, describe }: Parts) {
  return {
    async find(session: string): Promise<Sandbox | null> {
      const found = await unless([NOT_FOUND], docker.getContainer(nameFor(stack, session)).inspect());
      if (!found) return null;
      const phase = found.State.Running ? "running" : found.State.Status === "created" ? "created" : "exited";
      return { id: found.Id, run: Number(found.Config.Labels[RUN_LABEL]), phase };
    },

    /** The container's name is what keeps a session to one container. */
    async start(session: string, run: number, token: string, scaffold: string): Promise<void> {
      const name = nameFor(stack, session);
      const [subnet, volume] = await Promise.all([
        networks.ensure(session),
        scaffoldVolume(scaffold),
        docker.createVolume({ Name: name, Labels: labelsFor(stack, session) }),
      ]);
      await unless(
        [CONFLICT],
        docker.createContainer(describe({ session, run, token, subnet, scaffoldVolume: volume })),
      );
      await Promise.all([
        networks.joinGateway(session, subnet),
        unless([NOT_MODIFIED], docker.getContainer(name).start()),
      ]);
    },

    async exit({ id }: Sandbox, abortSignal: AbortSignal): Promise<void> {
      await unless([NOT_FOUND], docker.getContainer(id).wait({ abortSignal }));
    },

    async ending({ id }: Sandbox): Promise<Ending> {
      const container = docker.getContainer(id);
      const { State, HostConfig } = await container.inspect();
      if (State.OOMKilled) return { cause: "memory", limitBytes: HostConfig.Memory ?? 0 };
      const lastWords = textOfLogs(await container.logs({ stderr: true, tail: 1 }));
      return { cause: "exit", code: State.ExitCode, lastWords: clip(lastWords.trim(), 300) };
    },

    /** Resolves once no process of the sandbox is left. It needs no help from the runner. */
    async kill({ id }: Sandbox): Promise<void> {
      const container = docker.getContainer(id);
      await unless([NOT_FOUND, CONFLICT], container.kill());
      await unless([NOT_FOUND], container.wait());
    },

    /** The session's volume stays. */
    async remove({ id }: Sandbox): Promise<void> {
      await unless([NOT_FOUND], docker.getContainer(id).remove({ force: true }));
    },

    removeNetwork: (session: string) => networks.remove(session),
  };
}

export type Sandboxes = ReturnType<typeof createSandboxes>;
