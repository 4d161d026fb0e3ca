import { expect, test } from "vitest";
import { bash } from "../support/model/index.ts";
import { until } from "../support/until.ts";
import { footerOf, HOLD, useStack } from "./story.ts";

const { stack, begin, complete, holding, release } = useStack({ env: { WORKER_SLOTS: "1", BACKGROUND_HOLD: "5s" } });

test("a queued task shows its place and who holds the slots; it can be cancelled, or given a slot", async () => {
  const holder = await begin("hold the slot", bash(HOLD));
  await holding(holder.id);
  const [first, second] = [await begin("first in line", "Never."), await begin("second in line", "My turn.")];
  expect(second.started.text).toMatch(new RegExp(`\\[${holder.id}\\] working for .*\\nhold the slot`));
  expect(footerOf(second.started)).toContain("Number 2 in line.");

  await stack.owner.tap(first.started, "Cancel");
  await first.ends("Stopped");
  stack.owner.say("/status");
  await stack.owner.sees((it) => it.text.startsWith(`[${second.id}] queued\nsecond in line\nNumber 1 in line`));

  await stack.owner.tap(second.started, `Put ${holder.id} to sleep`);
  await holder.ends("Killed");
  await second.ends();
  await until(() => first.started.deleted && second.started.deleted);
  expect(first.script.requests).toEqual([]);
});

test("a forgotten dev server does not starve the queue", async () => {
  const server = await complete(
    "start a dev server",
    bash("python3 -m http.server", { run_in_background: true }),
    "It runs.",
  );
  const next = await complete("wait behind the server", "Got a slot.");
  await stack.owner.sees(`Asleep [${server.id}]. That ended its work in the background.`);
  expect(await stack.sandboxes()).toEqual(await stack.sandboxes(next.id));
});

test("another worker adds slots", async () => {
  const holder = await begin("hold one slot", bash(HOLD), "Let go.");
  await holding(holder.id);
  const task = await begin("need another slot", "Got the new slot.");
  expect(footerOf(task.started)).toMatch(/^Queued/);
  await stack.compose("up", "--detach", "--no-build", "--no-recreate", "--scale", "worker=2");
  await task.ends();
  await release(holder.id);
  await holder.ends();
});

test("a host that is low on memory takes no new session until it has room, and the owner is told", async () => {
  await stack.up({ HOST_MIN_MEMORY: "9999g" });
  await stack.owner.sees("is low on memory, so it takes no new sessions");
  await until(async () => (await stack.sandboxes()).length === 0);
  const task = await begin("wait for memory", "Roomy now.");
  expect(task.started.text).toContain("low on memory");
  await stack.up({ HOST_MIN_MEMORY: "" });
  await task.ends();
});
