// Runs in a container that is already up. Prints the times from spawning a bare CLI to its first model request.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { ScriptedModel } from "../../support/model/index.ts";

const model = new ScriptedModel({ apiKey: "dummy" });
await once(model.server.listen(0, "127.0.0.1"), "listening");
const env = {
  PATH: process.env.PATH,
  HOME: "/home/agent",
  ANTHROPIC_API_KEY: "dummy",
  ANTHROPIC_BASE_URL: `http://127.0.0.1:${(model.server.address() as AddressInfo).port}`,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
};

const times = [];
for (let run = 0; run <= Number(process.argv[2]); run++) {
  model.requests.length = 0;
  const start = performance.now();
  await once(spawn("claude", ["-p", "--dangerously-skip-permissions", "hello"], { env, stdio: "ignore" }), "exit");
  times.push(model.requests[0]!.at - start);
}
// The first run warms the home folder and the page cache.
console.log(JSON.stringify(times.slice(1)));
process.exit(0);
