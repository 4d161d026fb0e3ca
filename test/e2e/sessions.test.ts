import { expect, test } from "vitest";
import { bash, gate } from "../support/model/index.ts";
import { until } from "../support/until.ts";
import { footerOf, idOf, useStack } from "./story.ts";

const { stack, complete } = useStack();

/** Sends a message, and gives what the model got and what the chat then shows. */
async function turn(text: string, marker = text) {
  const script = stack.model.on(marker, `Heard ${marker}`);
  stack.owner.say(text);
  const done = await stack.owner.sees(`Heard ${marker}`);
  return { done, request: script.requests[0]! };
}

test("/history pages and searches, and a tap, /resume and /continue go back", async () => {
  const first = await complete("Плов: find a recipe", "Found.");
  stack.owner.say("/rename “Dinner”");
  await stack.owner.sees(`Renamed [${first.id}]: Dinner`);
  for (let task = 1; task <= 6; task++) await turn(`/new chore ${task}.`, `chore ${task}.`);

  stack.owner.say("/history");
  const list = await stack.owner.sees("Page 1 of 2.");
  expect(list.text).toMatch(/^1\. chore 6\.\n[a-z]+-\w{4} · idle · \d+s ago · \$0\.\d+\n/);
  await stack.owner.tap(list, "More ›");
  await stack.owner.tap(await until(() => list.buttons.includes("7. Dinner") && list), "7. Dinner");
  await stack.owner.sees(`Back in [${first.id}].`);
  expect(idOf((await turn("with carrots")).done)).toBe(first.id);

  stack.owner.say("/history RECIPE плов");
  expect((await stack.owner.sees(/^1\. Dinner.*\n\nTap one/s)).buttons).toEqual(["1. Dinner"]);
  const other = /chore 3\.\n(\S+)/.exec(list.versions[0]!)![1]!;
  stack.owner.say(`/resume ${other.slice(0, -1).toUpperCase()}`);
  await stack.owner.sees(`Back in [${other}].`);
  stack.owner.say("/continue");
  await stack.owner.sees(`Back in [${first.id}].`);
});

test("the agent's own commands work, awake or asleep, and a slip gets the nearest", async () => {
  const write =
    "mkdir -p .claude/commands; printf -- '---\\ndescription: Greets\\n---\\nWave at $ARGUMENTS' > .claude/commands/my-cmd.md";
  const task = await complete("write a command", bash(write), "Written.");
  stack.owner.say("/skills");
  await stack.owner.sees(/^\/my_cmd – Greets\n\nBuilt into the agent:.*\/security_review/s);
  await turn("/my_cmd the crew", "Wave at the crew");

  const slip = stack.owner.say("/my_cnd the cook");
  await stack.owner.sees("Did you mean /my_cmd?");
  stack.model.on("Wave at the cook", "Waved.");
  stack.owner.edit(slip, "/my_cmd the cook");
  await stack.owner.sees("Waved.");
  const script = stack.model.on("/stats returns 500", "Looking.");
  stack.owner.say("/stats returns 500");
  await stack.owner.tap(await stack.owner.sees("Did you mean /status?"), /as it is/);
  await script.request(0);
  await stack.owner.sees("Looking.");

  stack.owner.say("/kill");
  await task.ends("Killed");
  await turn("/My_Cmd the shore", "Wave at the shore");
});

test("/model picks from the agent's own list, for this session over a sleep and for new ones", async () => {
  const task = await complete("think it over", "Thought.");
  stack.owner.say("/model");
  const menu = await stack.owner.sees("Holds for");
  await stack.owner.tap(menu, "Sonnet");
  await stack.owner.tap(menu, "low");
  await until(() => menu.text.startsWith("Sonnet, low effort"));
  const picked = { model: expect.stringContaining("sonnet"), output_config: { effort: "low" } };
  expect((await turn("think again")).request.body).toMatchObject(picked);

  stack.owner.say("/status");
  expect((await stack.owner.sees(`[${task.id}] idle`)).text).toMatch(
    /think it over\nClaude Code · claude-sonnet\S+ · low effort · auto mode\nNo project\n\$[\d.]+ so far · nothing queued\nSleeps in 23h 59m/,
  );
  stack.owner.say("/kill");
  await task.ends("Killed");
  expect((await turn("think once more")).request.body).toMatchObject(picked);
  expect((await turn("/new think anew", "think anew")).request.body).toMatchObject(picked);
});

test("/compact shows its work, and /handoff goes on from a summary alone, in the same workspace and after a sleep", async () => {
  const task = await complete("remember the word pelican", bash("echo kept > note"), "Remembered.");
  const summarising = gate();
  stack.model.on("keep the birds", summarising.step("<summary>About a pelican.</summary>"));
  stack.owner.say("/compact keep the birds");
  await until(() => stack.owner.messages.some((it) => it.text.includes("▸ Compacting")));
  summarising.open();
  expect((await task.ends()).text).toContain("The conversation is compacted.");

  const writing = gate();
  stack.model.on("handing this work over", writing.step("The note is in ./note."));
  stack.owner.say("/handoff");
  await writing.reached;
  const next = stack.model.on("read the note", bash("cat note"), "Read.");
  stack.owner.say("read the note");
  await stack.owner.sees("It runs after this turn.");
  writing.open();
  expect((await task.ends()).text).toContain("The note is in ./note.");
  expect(footerOf(await task.ends())).toContain("% context");
  expect(next.requests[0]!.text).toMatch(/The note is in \.\/note\..*read the note/s);
  expect(next.requests[1]!.result!.text).toBe("kept");

  stack.owner.say("/kill");
  await task.ends("Killed");
  const { text } = (await turn("and now")).request;
  expect([text.includes("read the note"), text.includes("pelican")]).toEqual([true, false]);
  stack.owner.say("/export");
  expect(String((await stack.owner.sees((it) => it.file)).file!.bytes)).toMatch(/word pelican.*and now/s);
});

test("a session that starts after a quiet spell says so, and its message can go to the old one instead", async () => {
  await stack.up({ QUIET_AFTER: "1s" });
  const old = await complete("plant a tree", "Planted.");
  await until(() => performance.now() - old.done.at > 1100);
  const never = gate();
  const script = stack.model.on("now water it", never.step("Water what?"), "Watered.");
  stack.owner.say("now water it");
  const offer = await stack.owner.sees(/starts a new session, since “plant a tree” has been quiet for \ds/);
  await never.reached;
  await stack.owner.tap(offer, /that one instead/);

  expect((await old.ends()).text).toContain("Watered.");
  expect(script.requests.map((it) => it.text.includes("plant a tree"))).toEqual([false, true]);
  expect(idOf(await stack.owner.sees("Killed ["))).not.toBe(old.id);
  expect(await stack.owner.tap(offer, /that one instead/)).toMatchObject({ text: "That message has been dealt with." });
});
