// An engine with forwarding off blocks some traffic by itself, so isolation proves nothing there.
// This one has Docker's ordinary flags, in a network namespace that has no link to the outside.
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, open, readFile, rm, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";

export interface Engine {
  /** DOCKER_HOST for the client, and DOCKER_SOCKET for compose.yaml. */
  env: Record<string, string>;
  /** Wraps a command so that it runs in the network namespace of the engine's host. */
  onHost(argv: string[]): string[];
  stop(): Promise<void>;
}

const IMAGES = ["berth-services", "berth-sandbox"];
const START_TIMEOUT_MS = 240_000;

// Fresh folders hide the main engine's containerd. Bash stays as PID 1, to reap the shims that dockerd leaves to it.
const INIT = `
  set -e
  ip link set lo up
  for state in /run/docker /run/containerd; do mkdir -p $state; mount -t tmpfs tmpfs $state; done
  dockerd "$@" &
  wait
`;

export async function forwardingEngine(): Promise<Engine> {
  const canStartOne = process.getuid?.() === 0 && spawnSync("dockerd", ["--version"]).status === 0;
  if (!canStartOne) return machineEngine();

  const engine = await secondEngine();
  try {
    await removeContainers(engine.env);
    await copyImages(engine.env);
    await docker(engine.env, "system", "prune", "--force");
    return engine;
  } catch (error) {
    await engine.stop();
    throw error;
  }
}

async function machineEngine(): Promise<Engine> {
  const host = await docker({}, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}");
  // An engine in a virtual machine, as on macOS, mounts its socket from the usual path whatever the client dials.
  const isLocal = process.platform === "linux" && host.startsWith("unix://");
  return {
    env: { DOCKER_HOST: host, DOCKER_SOCKET: isLocal ? host.slice("unix://".length) : "/var/run/docker.sock" },
    onHost: (argv) => argv,
    stop: async () => {},
  };
}

async function secondEngine(): Promise<Engine> {
  const kept = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "berth", "test-engine");
  await mkdir(kept, { recursive: true });
  const run = await mkdtemp(join(tmpdir(), "berth-engine-"));
  const socket = join(run, "docker.sock");
  const env = { DOCKER_HOST: `unix://${socket}`, DOCKER_SOCKET: socket };
  await writeFile(join(run, "daemon.json"), "{}");

  // Runs take turns at the data root. The engine and its containers share a PID namespace that ends with this process.
  await using log = await open(join(run, "log"), "w");
  const child = spawn(
    "setpriv",
    [
      ["--pdeathsig", "KILL"],
      ["flock", "--no-fork", join(kept, "lock")],
      ["unshare", "--net", "--pid", "--mount-proc", "--propagation", "slave", "--kill-child"],
      ["bash", "-c", INIT, "init"],
      ["--host", env.DOCKER_HOST, "--data-root", join(kept, "data"), "--config-file", join(run, "daemon.json")],
      ["--pidfile", "/run/docker/docker.pid"],
      ["--exec-opt", "native.cgroupdriver=cgroupfs", "--cgroup-parent", "/berth-test-engine"],
    ].flat(),
    { stdio: ["ignore", log.fd, log.fd] },
  );
  const exited = once(child, "exit");

  async function end() {
    child.kill("SIGKILL");
    await exited;
    await rm(run, { recursive: true, force: true });
  }

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await docker(env, "version").catch(() => ""))) {
    if (child.exitCode !== null || Date.now() > deadline) {
      const output = await readFile(join(run, "log"), "utf8");
      await end();
      throw new Error(`The second engine did not start: ${output.slice(-2000) || "another run is using it"}`);
    }
    await delay(200);
  }

  return {
    env,
    onHost: (argv) => ["nsenter", `--net=/proc/${child.pid}/ns/net`, "--", ...argv],
    stop: () => removeContainers(env).finally(end),
  };
}

/** With their volumes. A killed run's containers would otherwise start again with the engine. */
async function removeContainers(env: Engine["env"]): Promise<void> {
  for (const [kind, ...flags] of [["container", "--all"], ["volume"]] as const) {
    const ids = await docker(env, kind, "ls", "--quiet", ...flags);
    if (ids) await docker(env, kind, "rm", "--force", ...ids.split("\n"));
  }
}

async function copyImages(env: Engine["env"]): Promise<void> {
  for (const image of IMAGES) {
    const inspect = ["image", "inspect", "--format", "{{.Id}}", image];
    if ((await docker({}, ...inspect)) === (await docker(env, ...inspect).catch(() => ""))) continue;
    const pipeline = 'set -o pipefail; docker save "$1" | docker --host "$2" load --quiet';
    await promisify(execFile)("bash", ["-c", pipeline, "copy", image, `${env.DOCKER_HOST}`]);
  }
}

/** The flag outranks any context, so a removal meant for the second engine cannot reach the machine's. */
async function docker(env: Engine["env"], ...args: string[]): Promise<string> {
  const host = env.DOCKER_HOST ? ["--host", env.DOCKER_HOST] : [];
  const { stdout } = await promisify(execFile)("docker", [...host, ...args]);
  return stdout.trim();
}
