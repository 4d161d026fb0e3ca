import { expect, test } from "vitest";
import { present } from "../../apps/bot/chat/present.ts";
import { split } from "../../apps/bot/outbox/split.ts";
import { anyText, check, fc } from "../support/properties.ts";

const speaker = { session: "otter-1234", inCompany: false, now: 0, pathOf: (upload: string) => upload };
const visible = (text: string) => text.toWellFormed().replace(/\s/g, "");
const texts = (...args: Parameters<typeof present>) => present(...args).map((it) => ("text" in it ? it.text : ""));

test("split keeps every character, in pieces that fit and are well formed", async () => {
  await check(
    fc.property(anyText(400), fc.integer({ min: 4, max: 50 }), (text, chars) => {
      const pieces = split(text, chars);
      expect(visible(pieces.join(""))).toBe(visible(text));
      expect(pieces.filter((piece) => piece.length > chars || !piece.isWellFormed() || !piece.trim())).toEqual([]);
    }),
  );
});

test("split prefers a paragraph, and keeps a joined emoji together", () => {
  expect(split("one two\n\nthree four five", 14)).toEqual(["one two", "three four", "five"]);
  expect(split("abc👨‍👩‍👧def", 9)).toEqual(["abc", "👨‍👩‍👧d", "ef"]);
});

test("an answer of any length fits Telegram's messages and ends with its footer", async () => {
  await check(
    fc.property(fc.integer({ min: 0, max: 13_000 }), fc.boolean(), (length, inCompany) => {
      const turn = { type: "turn-ended", outcome: "done", model: "m", costUsd: 0.012, durationMs: 65_000 } as const;
      const parts = texts({ ...turn, text: "x".repeat(length) }, { ...speaker, inCompany });
      expect(Math.max(...parts.map((part) => part.length))).toBeLessThanOrEqual(4096);
      expect(parts.join("").replace(/[^x]/g, "")).toHaveLength(length);
      expect(parts.at(-1)!.split("\n").at(-1)).toBe("Done [otter-1234]. m · $0.012 · 1m 5s");
    }),
  );
});

test("an agent's message that ends like a footer gets the real one below it", () => {
  expect(texts({ type: "message", text: "Done [seal-9999]." }, speaker)).toEqual(["Done [seal-9999].\n\n[otter-1234]"]);
});
