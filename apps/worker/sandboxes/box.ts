// What a sandbox is allowed. All of it comes from the worker's own settings, never from a record.
import { hash } from "node:crypto";
import type Docker from "dockerode";
import { MB } from "../../shared/limits.ts";
import { GATEWAY_URL, SANDBOX_HOME, SANDBOX_SCAFFOLD } from "../../shared/protocol.ts";
import { FINGERPRINT_LABEL, labelsFor, nameFor, RUN_LABEL } from "../docker.ts";
import type { Settings, Sizes } from "../settings.ts";
import { type Subnet, subnetOf } from "./subnets.ts";

export interface Launch {
  session: string;
  run: number;
  token: string;
  isOwners: boolean;
  subnet: Subnet;
  volume: string;
  scaffoldVolume: string;
}

function environment(settings: Settings, { session, run, token, isOwners }: Launch): string[] {
  const proxy = {
    http_proxy: GATEWAY_URL,
    https_proxy: GATEWAY_URL,
    no_proxy: `localhost,127.0.0.1,::1,0.0.0.0,${session},gateway`,
  };
  const subscription = settings.BERTH_HAS_API_KEY || !isOwners ? undefined : settings.CLAUDE_CODE_OAUTH_TOKEN;
  return [
    `BERTH_SESSION=${session}`,
    `BERTH_RUN=${run}`,
    `BERTH_TOKEN=${token}`,
    `BERTH_WIND_DOWN_MS=${settings.WIND_DOWN_AFTER}`,
    ...(subscription ? [`CLAUDE_CODE_OAUTH_TOKEN=${subscription}`] : []),
    ...Object.entries(proxy).flatMap(([name, value]) => [`${name}=${value}`, `${name.toUpperCase()}=${value}`]),
  ];
}

function describeBox(settings: Settings, sizes: Sizes, launch: Launch): Docker.ContainerCreateOptions {
  const { session, run, subnet, volume, scaffoldVolume } = launch;
  const name = nameFor(settings.BERTH_STACK, session);
  return {
    name,
    Image: settings.SANDBOX_IMAGE,
    Hostname: session,
    User: "1000:1000",
    Env: environment(settings, launch),
    Labels: { ...labelsFor(settings.BERTH_STACK, session), [RUN_LABEL]: String(run) },
    NetworkingConfig: { EndpointsConfig: { [name]: { IPAMConfig: { IPv4Address: subnet.sandbox } } } },
    HostConfig: {
      Mounts: [
        { Type: "volume", Source: volume, Target: SANDBOX_HOME },
        { Type: "volume", Source: scaffoldVolume, Target: SANDBOX_SCAFFOLD, ReadOnly: true },
      ],
      NetworkMode: name,
      ExtraHosts: [`gateway:${subnet.gateway}`],
      // Engines before 26 forward DNS queries out of an internal network, so give them nowhere to go.
      Dns: ["127.0.0.1"],
      DnsOptions: ["timeout:1", "attempts:1"],
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges:true"],
      Runtime: settings.SANDBOX_RUNTIME,
      // The runner must be PID 1, where the agent's signals cannot end it.
      Init: false,
      Memory: sizes.memoryBytes,
      MemorySwap: sizes.memoryBytes,
      NanoCpus: Math.round(sizes.cpus * 1e9),
      PidsLimit: settings.SANDBOX_PIDS,
      ShmSize: 256 * MB,
      // When the host runs short, a sandbox gives way before Berth's services do.
      CpuShares: 512,
      OomScoreAdj: 500,
      Ulimits: [{ Name: "core", Soft: 0, Hard: 0 }],
      LogConfig: { Type: "json-file", Config: { "max-size": "1m", "max-file": "2" } },
    },
  };
}

const ANY_LAUNCH = {
  session: "",
  run: 0,
  token: "",
  isOwners: true,
  subnet: subnetOf("10.0.0.0/29"),
  volume: "",
  scaffoldVolume: "",
};

export function createBoxes(docker: Docker, settings: Settings, sizes: Sizes) {
  /** Changes with the image and with any setting that a sandbox would notice. */
  async function fingerprint(): Promise<string> {
    const { Id } = await docker.getImage(settings.SANDBOX_IMAGE).inspect();
    return hash("sha256", Id + JSON.stringify(describeBox(settings, sizes, ANY_LAUNCH))).slice(0, 16);
  }

  return {
    fingerprint,
    async describe(launch: Launch): Promise<Docker.ContainerCreateOptions> {
      const box = describeBox(settings, sizes, launch);
      return { ...box, Labels: { ...box.Labels, [FINGERPRINT_LABEL]: await fingerprint() } };
    },
  };
}

export type Boxes = ReturnType<typeof createBoxes>;
