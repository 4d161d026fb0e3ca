import ipaddr from "ipaddr.js";
import { expect, test } from "vitest";
import { GB, MB } from "../../apps/shared/limits.ts";
import { textOfLogs } from "../../apps/worker/docker.ts";
import { Settings, sizesFor } from "../../apps/worker/settings.ts";
import { nextStep } from "../../apps/worker/sandboxes/step.ts";
import { subnetIn } from "../../apps/worker/sandboxes/subnets.ts";
import { check, fc } from "../support/properties.ts";

const awake = { token: "t", scaffold: "", restore: null, hasVolume: false, linked: true };
const unlinked = { awake: { ...awake, linked: false } };

test.each([
  ["starts a run that is wanted", unlinked, null, "start"],
  ["replaces a container that was only created", unlinked, { run: 2, phase: "created" }, "remove"],
  ["only watches a running one", {}, { run: 2, phase: "running" }, "watch"],
  ["never starts a run again", {}, null, "report-vanished"],
  ["never restarts one that exited", unlinked, { run: 2, phase: "exited" }, "report-exit"],
  ["removes an earlier run first", unlinked, { run: 1, phase: "running" }, "remove"],
  ["does not revive a killed session", { awake: null }, null, "finish"],
  ["removes a session that has moved", { host: "b" }, { run: 2, phase: "running" }, "remove"],
] as const)("a job %s", (_name, change, found, step) => {
  const order = { host: "a", placement: 0, run: 2, awake, killing: null, standing: "known" as const, ...change };
  expect(nextStep("a", order, found && { id: "c", fingerprint: "", ...found }).do).toBe(step);
});

test("the sizes follow from the host", () => {
  const settings = Settings.parse({ BERTH_STACK: "berth" });
  expect(sizesFor(settings, { memoryBytes: 1960 * MB, diskBytes: 25 * GB, cpus: 1 })).toEqual({
    slots: 3,
    memoryBytes: 1020 * MB,
    diskBytes: 6 * GB,
    cpus: 0.9,
  });
  expect(sizesFor(settings, { memoryBytes: 65_536 * MB, diskBytes: 999 * GB, cpus: 8 })).toEqual({
    slots: 100,
    memoryBytes: 8192 * MB,
    diskBytes: 50 * GB,
    cpus: 7.5,
  });
});

test("a subnet lies in its range, and holds its gateway and its sandbox", async () => {
  const isIn = (address: string, range: string) => ipaddr.parse(address).match(ipaddr.parseCIDR(range));
  await check(
    fc.property(fc.integer({ min: 8, max: 24 }), fc.integer({ min: 0, max: 9999 }), (bits, place) => {
      const { cidr, gateway, sandbox } = subnetIn(`10.213.7.9/${bits}`, place / 10_000);
      return [gateway, sandbox].every((address) => isIn(address, cidr) && isIn(address, `10.213.7.9/${bits}`));
    }),
  );
});

test("a container's log is read whole, wherever Docker cut it into frames", async () => {
  const frame = (bytes: Buffer) =>
    Buffer.concat([Buffer.of(1, 0, 0, 0, 0, 0, bytes.length >> 8, bytes.length & 255), bytes]);
  await check(
    fc.property(fc.string({ unit: "binary" }), fc.nat(40), (text, cut) => {
      const bytes = Buffer.from(text);
      return textOfLogs(Buffer.concat([frame(bytes.subarray(0, cut)), frame(bytes.subarray(cut))])) === text;
    }),
  );
});
