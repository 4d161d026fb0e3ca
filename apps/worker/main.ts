import { createServer } from "node:http";
import { hostname } from "node:os";
import Docker from "dockerode";
import { MINUTE_MS, SECOND_MS } from "../shared/limits.ts";
import { SERVICE_PORT } from "../shared/protocol.ts";
import { every, respond, runService } from "../shared/service.ts";
import { readSettings } from "../shared/settings.ts";
import { announceWorker, HEARTBEAT_MS, retireWorker, writeHostAddresses } from "../shared/store/hosts.ts";
import { connectRedis } from "../shared/store/redis.ts";
import { describeBox } from "./box.ts";
import { findHostAddresses, inspectHost } from "./host.ts";
import { takeJobs } from "./jobs.ts";
import { Keeper } from "./keeper.ts";
import { Networks } from "./networks.ts";
import { createSandboxes } from "./sandboxes.ts";
import { createScaffoldVolumes } from "./scaffolds.ts";
import { Settings, sizesFor } from "./settings.ts";

await runService({
  settings: () => readSettings(Settings, process.env),
  secrets: (settings) => [settings.CLAUDE_CODE_OAUTH_TOKEN],
  async start(settings, identity, log) {
    const { host } = identity;
    const stack = settings.BERTH_STACK;
    const docker = new Docker({ socketPath: "/var/run/docker.sock" });
    const sizes = sizesFor(settings, await inspectHost(docker, settings));
    const connect = () => connectRedis(identity, log);
    const redis = connect();

    const publishAddresses = async () => writeHostAddresses(redis, host, await findHostAddresses(docker, settings));
    await publishAddresses();
    every(10 * MINUTE_MS, log, "find the host's addresses", publishAddresses);

    const networks = new Networks(docker, redis, { stack, host, range: settings.SANDBOX_SUBNET });
    every(2 * SECOND_MS, log, "rejoin the gateway", () => networks.rejoinGateway());

    const sandboxes = createSandboxes({
      docker,
      stack,
      networks,
      scaffoldVolume: createScaffoldVolumes(docker, settings, identity.serviceKey),
      describe: (launch) => describeBox(settings, sizes, launch),
    });
    const keeper = new Keeper(redis, sandboxes, log);
    const handBackJobs = await takeJobs({ connect, host, slots: sizes.slots, keeper, log });

    const announce = () => announceWorker(redis, hostname(), host, sizes.slots);
    await announce();
    every(HEARTBEAT_MS, log, "announce the worker", announce);
    log.info(sizes, "taking sessions");

    createServer((_request, response) => respond(response, redis.status === "ready" ? 200 : 503)).listen(
      SERVICE_PORT,
      "127.0.0.1",
    );

    return async () => {
      await handBackJobs();
      await retireWorker(redis, hostname());
    };
  },
});
