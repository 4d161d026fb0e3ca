import { expect, test } from "vitest";
import { MODEL_ALIASES } from "../../apps/shared/engines.ts";
import { readImageHeader } from "../support/image.ts";
import { bash, fail, gate, rawEvents } from "../support/model/index.ts";
import { until } from "../support/until.ts";
import { footerOf, useStack } from "./story.ts";

const { stack, timesSaid, begin, complete, inSandbox } = useStack();
const SUBSCRIPTION = "sk-ant-oat01-dummy-subscription";
/** At this price one call of the agent costs a little over a dollar. */
const DEAR = '[prices."claude-opus-5-6"]\ninput = 75\noutput = 75';

const spent = async (id: string) => Number(await stack.redis("HGET", `berth:spent:session:${id}`, "total"));

const tokenOf = async (id: string) => JSON.parse(await stack.redis("GET", `berth:session:${id}`)).sandbox.token;

/** A model call made by hand in the sandbox, with the session's token. */
async function callByHand(id: string, text: string, { model = "claude-opus-5-6", flags = "" } = {}) {
  const token = await tokenOf(id);
  const body = JSON.stringify({
    model,
    max_tokens: 99,
    stream: true,
    tools: [{ name: "t", input_schema: {} }],
    messages: [{ role: "user", content: text }],
  });
  const headers = `-H 'x-api-key: ${token}' -H 'anthropic-version: 2023-06-01'`;
  return inSandbox(
    id,
    `curl -s ${flags} -w '%{http_code}' -o /dev/null ${headers} -d '${body}' http://gateway:8080/v1/messages; true`,
  );
}

test("the footer shows the gateway's cost, which for each model is the CLI's own", async () => {
  const { id, done } = await complete("name a price", bash("true"), "Priced.");
  expect(Number(/\$([\d.]+)/.exec(footerOf(done))![1])).toBeCloseTo(await spent(id), 2);

  const env = `ANTHROPIC_BASE_URL=http://gateway:8080 ANTHROPIC_API_KEY=${await tokenOf(id)} CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1`;
  for (const model of MODEL_ALIASES) {
    const before = await spent(id);
    const result = JSON.parse(
      await inSandbox(id, `cd /tmp; HOME=/tmp ${env} claude -p --output-format json --model ${model} hello </dev/null`),
    );
    expect((await spent(id)) - before, model).toBeCloseTo(result.total_cost_usd, 8);
  }
});

test("calls that the agent makes itself count: an unknown model, an aborted stream, and while Redis is away", async () => {
  const { id } = await complete("stand by", "Standing by.");
  let last = await spent(id);
  const grows = async () => (last = await until(async () => ((await spent(id)) > last ? spent(id) : 0)));

  await callByHand(id, "hello", { model: "claude-unheard-of" });
  await grows();
  const before = last;
  stack.model.on("cut me off", ["word ".repeat(7000), rawEvents(new Promise(() => {}))]);
  await callByHand(id, "cut me off", { flags: "--max-time 1" });
  expect((await grows()) - before).toBeCloseTo((10_000 * 20) / 1e6, 2);

  const away = gate();
  stack.model.on("in the dark", away.step("Dark."));
  const call = callByHand(id, "in the dark");
  await away.reached;
  await stack.kill("redis");
  away.open();
  await call;
  await until(async () => (await stack.compose("exec", "gateway", "cat", "/var/lib/berth/charges.json")).includes(id));
  await stack.kill("gateway");
  await stack.up();
  await grows();
});

test("a turn is warned, pauses at its budget whoever calls, and the owner's Continue works once", async () => {
  await stack.configure(`budgets.turn = 4\n${DEAR}`);
  const task = await begin("run away", ...Array(6).fill(bash("true")));
  const paused = await task.ends("Paused");
  expect(paused.text).toContain("This turn's budget of $4.00 is used up.");
  expect(await callByHand(task.id, "one more")).toBe("402");
  expect(task.script.requests).toHaveLength(4);

  const near = gate();
  stack.model.on("paused by a limit", bash("true"), bash("true"), bash("true"), "Finished.");
  await stack.owner.tap(paused, "Continue, for up to $4.00 more");
  expect(await stack.owner.tap(paused, /Continue/)).toMatchObject({ text: "That is over already." });
  await task.ends();
  await until(() => paused.buttons.length === 0);

  stack.model.on("spend a little", bash("true"), bash("true"), bash("true"), near.step("Spent."));
  stack.owner.say("spend a little");
  await stack.owner.sees(/This turn has spent \$3\.\d\d of \$4\.00/);
  near.open();
  await task.ends();
});

test("a user's day ends with its reset and a request to the owner, and /usage shows each their own", async () => {
  await stack.configure(`users = [2002]\ntime_zone = "Asia/Tokyo"\nbudgets = { user_day = 1, day = "off" }\n${DEAR}`);
  const guest = stack.tg.user(2002);
  stack.model.on("a guest's job", bash("true"), "Never reached.");
  guest.say("a guest's job");
  const paused = await guest.sees(/daily budget for one user of \$1\.00 is used up\. It resets \w+,? 00:00 GMT\+9/);
  expect([paused.buttons, paused.marked("date_time").length]).toEqual([["Go on by itself at the reset"], 1]);
  guest.say("/context");
  await guest.sees("is not available");

  const request = await stack.owner.sees("A session of user 2002 is paused");
  expect(await guest.tapData(paused, request.keyboard[0]![0]!.callback_data!)).toMatchObject({
    text: "Only the owner can do that.",
  });
  stack.model.on("paused by a limit", "The guest's answer.");
  await stack.owner.tap(request, /Continue/);
  await guest.sees("The guest's answer.");

  for (const user of [stack.owner, guest]) user.say("/usage");
  expect((await stack.owner.sees("This month")).text).toMatch(
    /Session .*Today.*This month.*claude-opus-5-6.*By user.*the owner.*user 2002/s,
  );
  expect((await guest.sees("This month")).text).toMatch(
    /Today, yours: \$2\.\d\d of \$1\.00\n[^\n]*opus[^\n]*\n\nThis month, yours: \$2\.\d\d\n[^\n]*$/,
  );
  const chart = await stack.owner.sees((it) => it.file?.kind === "photo");
  expect(readImageHeader(chart.file!.bytes)).toMatchObject({ width: 1000, height: 560 });
});

const limits = (fields: Record<string, string | number>) =>
  Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]),
  );
const inSeconds = (seconds: number) => Math.round(Date.now() / 1000) + seconds;

test("on a subscription there are windows and no budgets, one warning for each threshold, and no other users", async () => {
  stack.model.credentials = [SUBSCRIPTION];
  await stack.up({ ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: SUBSCRIPTION });
  const resets = { "5h-reset": inSeconds(3600), "7d-reset": inSeconds(86_400), "7d_opus-reset": inSeconds(86_400) };
  const use = (share: number) =>
    (stack.model.headers = limits({
      ...resets,
      "5h-utilization": share,
      "7d-utilization": 0.1,
      "7d_opus-utilization": 0.2,
    }));
  use(0.8);
  const { done } = await complete("use the plan", bash("true"), "Used.");
  expect(footerOf(done)).toMatch(/ · auto · 5h 80% · week 10% · /);
  await stack.owner.sees("5-hour limit: 80% used");
  use(0.85);
  await complete("use it more", "Used.");
  use(0.91);
  await complete("use it still more", "Used.");
  await stack.owner.sees("5-hour limit: 91% used");
  expect(timesSaid("5-hour limit")).toBe(2);

  const calls = stack.model.requests.length;
  stack.owner.say("/usage");
  await stack.owner.sees(/5-hour limit: 91% used, resets .*\nWeekly limit: 10%.*\nWeekly limit for opus: 20%/);
  stack.tg.user(2002).say("/new a guest's task");
  await stack.tg.user(2002).sees("needs an API key");
  expect(stack.model.requests).toHaveLength(calls);
});

test("a limit that is reached offers another model, or to go on at its reset, which a restart does not miss", async () => {
  const rejected = (claim: string, seconds: number) =>
    fail(429, undefined, "Limit", {
      headers: limits({ status: "rejected", "representative-claim": claim, reset: inSeconds(seconds) }),
    });
  stack.model.headers = {};
  stack.model.on("hit the opus limit", rejected("seven_day_opus", 3600));
  const first = await begin("model opus hit the opus limit");
  const paused = await first.ends("Paused");
  expect(paused.text).toContain("The weekly limit for opus is reached. It resets");
  stack.owner.say("/context");
  await stack.owner.sees("claude-opus-5-6 is not available");
  const switched = stack.model.on("paused by a limit", "On another model.", bash("true"));
  await stack.owner.tap(paused, "Switch model");
  await stack.owner.tap(await until(() => paused.buttons.includes("Sonnet") && paused), "Sonnet");
  await first.ends();
  expect(switched.requests[0]!.model).toContain("sonnet");

  const slow = gate();
  stack.model.on(
    "hit the short limit",
    slow.step(() => rejected("five_hour", 8)),
  );
  stack.model.on("paused by a limit", "After the reset.");
  stack.model.on("what was waiting", "And the queue.");
  stack.owner.say("hit the short limit");
  await slow.reached;
  stack.owner.say("/queue what was waiting");
  await stack.owner.sees("It runs after this turn.");
  slow.open();
  await stack.owner.tap(await first.ends("Paused"), "Go on by itself at the reset");
  await stack.compose("restart", "bot");
  await stack.owner.sees("The 5-hour limit has been reset. The turn goes on.");
  for (const answer of ["After the reset.", "And the queue."]) expect((await first.ends()).text).toContain(answer);
});
