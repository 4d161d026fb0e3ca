// berth-invite: prints the command by which another machine joins this stack.
import { joinCode, readIdentity } from "../shared/identity.ts";

const { CLUSTER_ADDRESS: host, CLUSTER_REDIS_PORT: redisPort, CLUSTER_BOT_PORT: botPort } = process.env;
if (!host) {
  console.error(
    "This host takes no others yet. Set CLUSTER_ADDRESS and start it with compose.cluster.yaml: see docs/operations.md.",
  );
  process.exit(1);
}

const { redis, serviceKey } = await readIdentity(process.env);
const code = joinCode({
  redis: { ...redis, host, port: Number(redisPort) },
  bot: { host, port: Number(botPort) },
  serviceKey,
});
console.error(
  "On the other machine, in a copy of Berth whose .env has the model key, run this. The code is a secret.\n",
);
console.log(`BERTH_JOIN=${code} docker compose -f compose.join.yaml up -d --wait`);
