import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { onlyReads, programsOf, scopeOf } from "../../apps/runner/permissions/shell.ts";
import { check, fc } from "../support/properties.ts";

test("only commands that plainly read count as reading", () => {
  const reading = [
    "ls -la | head",
    `rg "a\\|b" src 2>/dev/null`,
    "cd a && git log --oneline -5",
    "sed -n '1,20p' a",
    "find . -name '*.ts'",
    "git branch -a",
  ];
  const others = [
    "ls > a",
    "cat $(touch a)",
    'echo "`touch a`"',
    "ls\ntouch a",
    "ls & touch a",
    "find . -dele''te",
    "sed -i s/a/b/ a",
    "sort -uo a a",
    "git diff --outp=a",
    "git branch new",
    "git -c a=b log",
    "rg --pre sh a",
    "A=1 ls",
    "ls 2>/dev/nullx",
    "uniq a b",
    "./ls",
  ];
  expect([reading.filter((it) => !onlyReads(it)), others.filter(onlyReads)]).toEqual([[], []]);
});

test.each([
  ["cd app && npm test -- a | tail", "npm test"],
  ["pytest -x", "pytest"],
  ["python -c 'print(1)'", null],
  ["npm test && rm a", null],
  ["timeout 60 npm test", null],
  ["npm test > log", null],
])("allowing %j for the session allows %j", (command, scope) => {
  expect(scopeOf(command)).toBe(scope);
});

test("where a command is read at all, it is read as bash reads it", async () => {
  const piece = fc.constantFrom(..."ab  '\"\\#$`{},=-;|".split(""), "''", '"a b"', "'$a'", '"\\a"');
  await check(
    fc.property(fc.array(piece, { maxLength: 7 }), (pieces) => {
      const command = `printf '<%s>' first ${pieces.join("")}`;
      const [words, another] = programsOf(command) ?? [];
      if (!words || another || /[;|]\s*$/.test(command)) return;
      expect(execFileSync("bash", ["-c", command], { encoding: "utf8" })).toBe(
        words
          .slice(2)
          .map((word) => `<${word}>`)
          .join(""),
      );
    }),
  );
});
