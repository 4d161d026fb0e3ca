import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DEFAULT_GUARDS } from "../../apps/bot/config/guards.ts";
import { parseConfig } from "../../apps/bot/config/parse.ts";
import { nextDayAt } from "../../apps/bot/money/words.ts";
import { Refusal } from "../../apps/shared/errors.ts";
import { anyText, check, fc } from "../support/properties.ts";

const EXAMPLE = readFileSync("config/berth.example.toml", "utf8");

test("the example states the defaults, and its commented lines are right too", () => {
  expect(parseConfig(EXAMPLE)).toEqual(parseConfig(""));
  const all = parseConfig(EXAMPLE.replace(/^# (?=\[|\w+ = )/gm, ""));
  expect([all.guards.length, all.modes.auto.most_steps, all.prices["qwen3:8b"]?.input]).toEqual([1, 200, 0]);
});

test.each([
  ["users = [1]\npreamble = “hi”", /^Line 2: .*straight quotes/],
  ['users = ["guest"]', /^Line 1: users \(item 1\) must be a numeric id or an "@username"/],
  ['[budgets]\nturn = 5\nday = "$100"', /^Line 3: budgets.day must be dollars above 0/],
  ["\n[budgets]\ntrun = 5", /^Line 3: budgets.trun is not a setting/],
  ["\nworker_slots = 4", /^Line 2: worker_slots needs a restart. Put WORKER_SLOTS in .env/],
  [
    '[[guards]]\nmatch = "a"\nwhy = "b"\n[[guards]]\nmatch = "("\nwhy = "c"',
    /^Line 5: guards.match must be a regular expression/,
  ],
  ["[budgets]\nusers = []", /^Line 2: .*Move users above the first/],
  ['[[guards]]\nmatch = "\\bx"\nwhy = "y"', /^Line 2: guards.match must be in single quotes/],
  ['time_zone = "Mars/Olympus"', /^Line 1: time_zone must be a time zone/],
])("%j is refused with its line", (source, reason) => {
  expect(() => parseConfig(source)).toThrow(reason);
});

test("any damage to the config is either taken or refused with a line that exists", async () => {
  await check(
    fc.property(fc.nat(EXAMPLE.length), fc.nat(20), anyText(8), (at, cut, noise) => {
      const source = EXAMPLE.slice(0, at) + noise + EXAMPLE.slice(at + cut);
      try {
        return Boolean(parseConfig(source));
      } catch (error) {
        return (
          error instanceof Refusal && Number(/^Line (\d+)/.exec(error.message)![1]) <= source.split(/\r|\n/).length
        );
      }
    }),
  );
});

const isBlocked = (command: string) => DEFAULT_GUARDS.some(({ match }) => new RegExp(match, "m").test(command));

test("the default guards block the catastrophes and not their neighbours", () => {
  const blocked = [
    "rm -rf /",
    "rm -rf /*",
    'ls\nrm -r -f "$HOME"',
    "a && rm -rf ~/workspace/",
    "rm -rf x ~/.claude",
    "git push -f origin main",
    "git push origin +master",
    "git push -uf origin main",
    "rm -rf ~/workspace/*",
    "cd ~ && rm -rf workspace",
    ":(){ :|:& };:",
  ];
  const fine = [
    "rm -rf ~/workspace/build",
    "rm -rf /tmp/x",
    "rm a; ls ~",
    "cd build && rm -rf *",
    "echo rm -rf /",
    "git push origin main",
    "git push -f origin main-fix",
    "git push --force-with-lease origin fix",
  ];
  expect([blocked.filter((it) => !isBlocked(it)), fine.filter(isBlocked)]).toEqual([[], []]);
});

test("a day ends at its zone's midnight, also where the clocks change", () => {
  expect(new Date(nextDayAt(Date.parse("2027-03-28T00:30Z"), "Europe/Berlin")).toISOString()).toBe(
    "2027-03-28T22:00:00.000Z",
  );
});
