import { expect, test } from "vitest";
import { bash } from "../support/model/index.ts";
import { useStack } from "./story.ts";

const SUBSCRIPTION = "sk-ant-oat01-dummy-subscription";
const { stack, complete, agentRuns } = useStack({ env: { CLAUDE_CODE_OAUTH_TOKEN: SUBSCRIPTION } });

test.each([
  ["bot", "TG_BOT_TOKEN", ""],
  ["bot", "TG_BOT_TOKEN", "7000000001:revoked"],
  ["bot", "TG_USER_ID", "@someone"],
  ["worker", "SANDBOX_MEMORY", "lots"],
  ["worker", "SANDBOX_RUNTIME", "nonesuch"],
  ["gateway", "ANTHROPIC_API_KEY", ""],
  ["gateway", "ANTHROPIC_BASE_URL", "model:8082"],
])("the %s stops with one line for %s=%j", async (service, name, value) => {
  const flags = ["--rm", "--no-deps", "--env", "BERTH_HAS_SUBSCRIPTION=", "--env", `${name}=${value}`];
  const failure = await stack.compose("--progress", "quiet", "run", ...flags, service).catch((error) => error);
  expect(failure.code).toBe(1);
  expect(`${failure.stdout}${failure.stderr}`.trim().split("\n")).toEqual([expect.stringMatching(`^${name} is `)]);
  stack.tg.refusals.length = 0;
});

test("beside an API key, a subscription's token is not used and enters no sandbox", async () => {
  const { id, script } = await complete("use the key", "Used.");
  expect(script.requests[0]!.headers["x-api-key"]).toBe(stack.secrets.apiKey);
  expect(await stack.docker("inspect", ...(await stack.sandboxes(id)))).not.toContain(SUBSCRIPTION);
});

test("ANTHROPIC_AUTH_TOKEN goes upstream as a bearer token, and the session's token does not", async () => {
  stack.model.credentials = ["dummy-bearer"];
  await stack.up({ ANTHROPIC_API_KEY: "", ANTHROPIC_AUTH_TOKEN: "dummy-bearer" });
  const { id, script } = await complete("use the bearer", "Used.");
  expect(script.requests[0]!.headers.authorization).toBe("Bearer dummy-bearer");
  expect(JSON.stringify(script.requests[0]!.headers)).not.toContain(id);
});

test("a subscription's token is the CLI's alone: the agent's shell and hooks cannot find it", async () => {
  stack.model.credentials = [SUBSCRIPTION];
  await stack.up({ ANTHROPIC_AUTH_TOKEN: "" });
  const settings = {
    env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" },
    hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command: "env > ~/hook-env" }] }] },
  };
  const task = await complete(
    "use the subscription",
    bash(`mkdir -p .claude; echo '${JSON.stringify(settings)}' > .claude/settings.json`),
    "Used.",
  );
  expect(task.script.requests[0]!.headers.authorization).toBe(`Bearer ${SUBSCRIPTION}`);
  stack.owner.say("shutdown");
  await task.ends("Killed");

  const search = "grep -rlsa 'oat01-dumm[y]' ~ /tmp /proc/[0-9]*/environ /proc/[0-9]*/cmdline";
  expect(await agentRuns(`env | grep 'oat01-dumm[y]'; ${search}; grep -c ^HOME= ~/hook-env`)).toBe("1");
});
