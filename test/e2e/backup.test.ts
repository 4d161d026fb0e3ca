import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { bash } from "../support/model/index.ts";
import { until } from "../support/until.ts";
import { useStack } from "./story.ts";

const folder = mkdtempSync(join(tmpdir(), "berth-backups-"));
afterAll(() => rm(folder, { recursive: true, force: true }).catch(() => {}));
const env = { BACKUP_REPOSITORY: folder, BACKUP_PASSWORD: "dummy-password", BACKUP_EVERY: "1s", HOST_GONE_AFTER: "2s" };
const { stack, complete, agentRuns } = useStack({ env });

const restic = (...args: string[]) =>
  stack.docker(
    "run",
    "--rm",
    "--user",
    "0",
    "--volume",
    `${folder}:/r`,
    "--env",
    "RESTIC_PASSWORD=dummy-password",
    "berth-services",
    "restic",
    "--no-lock",
    "--repo",
    "/r",
    ...args,
  );

test("with the whole machine lost, the same settings on a new one bring sessions back from a folder", async () => {
  const task = await complete("keep the pearl", bash("echo pearl > word"), "Kept.");
  await until(async () => {
    const { session } = JSON.parse(await restic("dump", "--host", "berth.records", "latest", "/tmp/records"));
    return session.snapshot.version === session.version;
  });

  await stack.compose("down", "--volumes");
  const ours = ["--quiet", "--filter", `label=berth.stack=${stack.name}`];
  await stack.docker("rm", "--force", ...(await stack.docker("ps", "--all", ...ours)).split("\n"));
  await stack.docker("volume", "rm", ...(await stack.docker("volume", "ls", ...ours)).split("\n"));
  await stack.up();

  await stack.owner.sees("found 1 session again in the backup");
  expect(await agentRuns("cat word", task.done)).toBe("pearl");
  expect(stack.model.requests.at(-1)!.text).toContain("keep the pearl");

  stack.owner.say("/delete");
  await stack.owner.tap(await stack.owner.sees("Delete this session"), "Delete");
  await until(async () => (await restic("snapshots", "--json", "--host", task.id)) === "[]");
});

test("the owner is told when backups fail", async () => {
  await stack.up({ BACKUP_PASSWORD: "another-password" });
  expect((await stack.owner.sees("Backups fail on")).text).toContain("wrong password");
});
