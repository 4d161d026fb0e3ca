import { expect, test } from "vitest";
import { bash, tool } from "../support/model/index.ts";
import { until } from "../support/until.ts";
import { footerOf, HOLD, idOf, useStack } from "./story.ts";

const { stack, begin, complete, holding, release, asleep } = useStack({
  env: { SLEEP_AFTER: "2s", QUIET_AFTER: "2s", WORKER_SLOTS: "1" },
});

test("an idle session sleeps and leaves only its volume; a plain message then starts another", async () => {
  const { id } = await complete("a short job", "Over.");
  const labelled = (...list: string[]) => stack.docker(...list, "--quiet", "--filter", `label=berth.session=${id}`);
  await until(async () => !(await labelled("ps", "--all")) && !(await labelled("network", "ls")));
  expect(await labelled("volume", "ls")).toContain(id);

  stack.model.on("after the quiet", "A new one.");
  stack.owner.say("after the quiet");
  expect(idOf(await stack.owner.sees("A new one."))).not.toBe(id);
});

test("a question outlasts its sandbox and the quiet time, and the answer wakes the session", async () => {
  const task = await begin("choose a database", tool("ask_user", { question: "Which database?" }));
  await stack.owner.sees("Which database?");
  await asleep(task.id);
  stack.owner.say("/status");
  await stack.owner.sees("asleep, waiting for your answer");

  const answer = stack.model.on("SQLite, please", "SQLite it is.");
  stack.owner.say("SQLite, please");
  expect((await task.ends()).text).toContain("SQLite it is.");
  expect(answer.requests[0]!.text).toContain("choose a database");
  expect(answer.requests[0]!.lastText).toMatch(/slept for.*You asked: "Which database\?".*SQLite, please/s);
});

test("a task waits for a slot and says so, and a working session is never put to sleep for it", async () => {
  const first = await begin("hold the only slot", bash(HOLD), "Released.");
  await holding(first.id);
  const second = await begin("wait for the slot", "My turn.");
  expect(footerOf(second.started)).toBe(`Queued [${second.id}]. Number 1 in line.`);
  expect(await stack.sandboxes()).toHaveLength(1);

  await release(first.id);
  expect((await first.ends()).text).toContain("Released.");
  expect((await second.ends()).text).toContain("My turn.");
});

test("work in the background keeps the sandbox up, and its own turn is delivered", async () => {
  const task = await complete(
    "build in the background",
    bash("sleep 5", { run_in_background: true }),
    "Building.",
    "Built.",
  );
  expect((await task.ends()).text).toContain("Built.");
});
