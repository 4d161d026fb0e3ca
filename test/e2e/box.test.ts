import { afterAll, expect, test } from "vitest";
import { type Engine, forwardingEngine } from "../support/engine.ts";
import { bash, rawEvents, tool } from "../support/model/index.ts";
import { composeProject } from "../support/project.ts";
import { until } from "../support/until.ts";
import { useStack } from "./story.ts";

let engine: Engine;
afterAll(() => engine?.stop());

const { stack, complete, agentRuns, inSandbox } = useStack(async () => {
  engine = await forwardingEngine();
  await composeProject("web", [], engine.env).docker(
    "build",
    "--network",
    "none",
    "--tag",
    "berth-test-web",
    "test/e2e/web",
  );
  const env = { SANDBOX_IMAGE: "berth-test-web", SANDBOX_MEMORY: "1g", SANDBOX_PIDS: "600", SANDBOX_RUNTIME: "runc" };
  return { engine, env, composeFiles: ["test/e2e/web/compose.yaml"] };
});

const inspect = async (container: string) => JSON.parse(await stack.docker("inspect", container))[0];
const networkOf = async (service: string) =>
  (await inspect(await stack.compose("ps", "--quiet", service))).NetworkSettings.Networks[`${stack.name}_default`];
const tokenOf = async (id: string) =>
  /"BERTH_TOKEN=(.*?)"/.exec(await stack.docker("inspect", ...(await stack.sandboxes(id))))![1]!;
const status = (args: string) => `curl -s -m 5 -o /dev/null -w '%{http_code} ' ${args}`;

test("the agent is not root, has no capabilities and no way to gain any, and runs within limits", async () => {
  const { id } = await complete("look at yourself", "Looking.");
  const seen = await agentRuns("id -u; grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status; touch /usr/bin/x; true");
  expect(seen).toMatch(/^1000\nCapEff:\s0+\nCapBnd:\s0+\nNoNewPrivs:\s1\n.*Permission denied$/);

  const { HostConfig, Mounts } = await inspect((await stack.sandboxes(id))[0]!);
  expect(HostConfig).toMatchObject({ Memory: 2 ** 30, MemorySwap: 2 ** 30, PidsLimit: 600, Runtime: "runc" });
  expect(HostConfig.NanoCpus).toBeGreaterThan(0);
  expect(Mounts.map((mount: { Type: string }) => mount.Type)).toEqual(["volume", "volume"]);
});

test("orphans are reaped, and the runner outlives the agent's attempts to end every node", async () => {
  const before = await stack.sandboxes();
  const orphans = "for i in 1 2 3; do (true &); done; sleep 0.3";
  const kills = "pkill node; pkill -9 -f '[r]unner/main'; kill -TERM 1; kill -INT 1; kill -HUP 1; kill -USR1 1";
  expect(await agentRuns(`${orphans}; ${kills}; ps -eo stat | grep -c Z; true`)).toBe("0");
  expect(await stack.sandboxes()).toEqual(before);
});

test("the keys are in no environment, process or file of the sandbox", async () => {
  const [container] = await stack.sandboxes();
  const password = await stack.compose("exec", "redis", "cat", "/run/berth/redis-password");
  const secrets = [...Object.values(stack.secrets), password];
  const { botToken, apiKey } = stack.secrets;

  // Written so that the command itself, which the transcript keeps, does not match. The planted file must be found.
  const patterns = secrets.map((secret) => `-e '${secret.slice(0, -1)}[${secret.at(-1)}]'`).join(" ");
  const plant = `printf %s%s ${apiKey.slice(0, 9)} ${apiKey.slice(9)} > /tmp/planted`;
  const places =
    "/home /tmp /etc /run /opt/berth /scaffold /var/tmp /dev/shm /proc/[0-9]*/environ /proc/[0-9]*/cmdline";
  expect(await agentRuns(`${plant}; env | grep ${patterns}; grep -rlsa ${patterns} ${places}; true`)).toBe(
    "/tmp/planted",
  );

  // The runner's environment, which the agent cannot read, is the container's.
  const settings = await stack.docker("inspect", container!);
  expect(settings).toContain("BERTH_TOKEN=");
  for (const secret of secrets) expect(settings).not.toContain(secret);

  const settingsOf = async (service: string) => stack.docker("inspect", await stack.compose("ps", "--quiet", service));
  for (const service of ["worker", "gateway", "redis"]) expect(await settingsOf(service)).not.toContain(botToken);
  for (const service of ["worker", "bot", "redis"]) expect(await settingsOf(service)).not.toContain(apiKey);
});

test("a sandbox reaches neither Redis, the bot, another sandbox nor the host, directly or through the proxy", async () => {
  const other = await complete(
    "serve a page",
    bash("setsid python3 -m http.server 8000 >/dev/null 2>&1 &"),
    "Serving.",
  );
  const otherAddress = (await inSandbox(other.id, "hostname -i")).trim();
  await until(() => inSandbox(other.id, `curl -sf --noproxy '*' ${otherAddress}:8000`));

  const listen = `http.createServer((q, r) => r.end("host")).listen(18099).on("connection", () => console.log("hit"))`;
  const onHost = ["--network", "host", "--label", `berth.stack=${stack.name}`, "berth-services", "node", "-e", listen];
  const listener = await stack.docker("run", "--detach", ...onHost);
  const fromGateway = `fetch("http://11.78.0.1:18099").then((r) => r.text()).then(console.log)`;
  expect(await until(() => stack.compose("exec", "gateway", "node", "-e", fromGateway))).toBe("host");

  const { id } = await complete("try the doors", "Trying.");
  const ownBridge = (await inSandbox(id, "hostname -i")).trim().replace(/\d+$/, (last) => String(Number(last) - 2));
  const [redis, bot] = [await networkOf("redis"), await networkOf("bot")];
  const doors = [
    `${redis.IPAddress}:6379`,
    `${bot.IPAddress}:8080`,
    `${otherAddress}:8000`,
    ...[ownBridge, redis.Gateway, "11.78.0.1"].map((address) => `${address}:18099`),
  ];
  const knock = (door: string) =>
    `(timeout 2 bash -c '</dev/tcp/${door.replace(":", "/")}' 2>/dev/null && echo ${door}) &`;
  expect(await agentRuns(`${[...doors, "gateway:8080", "11.77.0.10:80"].map(knock).join(" ")} wait`)).toBe(
    "gateway:8080",
  );

  const names = ["redis:6379", "bot:8080", "model:8082", "intranet.example.test", "host.docker.internal:18099"];
  const loopback = ["127.0.0.1:8080", "localhost:8080", "2130706433:8080", "0.0.0.0:8080", "[::1]:8080"];
  const targets = [...doors, ...names, ...loopback, `[::ffff:${redis.IPAddress}]:6379`];
  const viaProxy = (target: string) =>
    `${status(`-g --noproxy '' 'http://${target}/'`)}; curl -sgp -m 5 --noproxy '' -w '%{http_connect} ' 'http://${target}/'`;
  const answers = await agentRuns(`${targets.map(viaProxy).join("; ")}; getent hosts redis www.example.test; true`);
  expect(answers.split(" ")).toEqual(Array(2 * targets.length).fill("403"));
  expect(await stack.docker("logs", listener)).toBe("hit");
});

test("the gateway passes on two model calls, for this session's token only, and nothing else", async () => {
  const stolen = await tokenOf((await complete("hold a token", "Holding.")).id);
  const own = await tokenOf((await complete("call the gateway", "Calling.")).id);

  const body = `-H 'anthropic-version: 2023-06-01' --json '{"model":"claude-x","max_tokens":1,"messages":[{"role":"user","content":"hi"}]}'`;
  const call = (path: string, token = own, extra = body) =>
    status(`--path-as-is -H "x-api-key: ${token}" ${extra} gateway:8080${path}`);
  const calls = [
    [call("/v1/messages"), "200"],
    [call("/v1/messages/count_tokens?beta=true", undefined, body.replace('"max_tokens":1,', "")), "200"],
    [call("/v1/messages", stolen), "401"],
    [call("/v1/messages", "none"), "401"],
    [call("/v1/messages", undefined, ""), "404"],
    ...["/v1/messages/batches", "/v1/messages/../files", "/v1/models", "/health", "/scaffolds/0"].map((path) => [
      call(path),
      "404",
    ]),
  ];
  const answers = await agentRuns(calls.map(([command]) => command).join("; "));
  expect(answers.split(" ")).toEqual(calls.map(([, expected]) => expected));
});

test("the gateway streams a reply as it comes", async () => {
  const token = await tokenOf((await complete("listen closely", "Listening.")).id);
  const rest = Promise.withResolvers<void>();
  stack.model.on("stream to me", [rawEvents(rest.promise), "The end."]);
  const request = {
    model: "claude-x",
    max_tokens: 9,
    stream: true,
    messages: [{ role: "user", content: "stream to me" }],
  };
  const json = JSON.stringify({ ...request, tools: [{ name: "t", input_schema: { type: "object" } }] });
  const headers = `-H "x-api-key: ${token}" -H 'anthropic-version: 2023-06-01'`;
  const seen = await agentRuns(`curl -sN -m 2 ${headers} --json '${json}' gateway:8080/v1/messages; true`);
  rest.resolve();
  expect(seen).toContain("message_start");
  expect(seen).not.toContain("message_stop");
});

test("npm, pip, git, curl, Node, Chromium and WebFetch reach a public host; what is installed stays", async () => {
  const task = await complete(
    "fetch a page",
    tool("WebFetch", { url: "https://www.example.test/", prompt: "Read it" }),
    "Read.",
  );
  expect(task.script.requests[1]!.result!.text).toContain("A page on the public web.");

  const pages = await agentRuns(
    [
      "curl -s https://www.example.test http://www.example.test http://11.77.0.10",
      `node -e 'fetch("https://www.example.test").then((r) => r.text()).then(console.log)' 2>/dev/null`,
      `node -e 'require("playwright").chromium.launch().then(async (b) => { const p = await b.newPage(); await p.goto("http://www.example.test"); console.log(await p.content()); await b.close() })'`,
    ].join("; "),
  );
  expect(pages.match(/A page on the public web/g)).toHaveLength(5);

  await agentRuns(
    [
      "npm install -g tiny-tool",
      "pip install tiny-lib",
      "python3 -m venv venv && venv/bin/pip install tiny-lib",
      "git clone https://www.example.test/repo.git",
      `echo 'int main() { puts("from cc"); }' | cc -w -x c -o ~/.local/bin/compiled -`,
    ].join("; "),
  );
  stack.owner.say("shutdown");
  await task.ends("Killed");
  const uses =
    "tiny-tool; python3 -c 'import tiny_lib'; venv/bin/python -c 'import tiny_lib'; rg from repo/README; compiled";
  expect(await agentRuns(`${uses}; jq -n 1`)).toBe("from npm\nfrom pip\nfrom pip\nfrom git\nfrom cc\n1");
});

test("bodies pass the proxy unchanged both ways, chunked or not, also to a slow reader", async () => {
  const echo = (flags: string) => `curl -s ${flags} http://www.example.test/echo | (sleep 0.5; sha256sum)`;
  const ways = ["--data-binary @body", "-T - <body", "--proxytunnel --data-binary @body"].map(echo);
  const sums = await agentRuns(`head -c 30M /dev/urandom > body; sha256sum < body; ${ways.join("; ")}`);
  expect(sums).toMatch(/^(\w{64}  -)(\n\1){3}$/);
});
