import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { costOf, priceOf } from "../../apps/gateway/money/price.ts";
import { Tally } from "../../apps/gateway/money/tally.ts";
import { check, fc } from "../support/properties.ts";

const STREAM = [
  {
    type: "message_start",
    message: { model: "claude-haiku-5-5", usage: { input_tokens: 10, cache_read_input_tokens: 5, output_tokens: 1 } },
  },
  { type: "content_block_delta", delta: { text: 'é🙂 "usage":{"output_tokens":0}\n\ndata: x' } },
  { type: "message_delta", delta: {}, usage: { input_tokens: null, output_tokens: 7 } },
  { type: "message_stop" },
]
  .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
  .join("");

function tallyOf(type: string, chunks: Buffer[]) {
  const [tally, answer] = [
    new Tally(0, { model: "", bytes: 0 }),
    Object.assign(new PassThrough(), { headers: { "content-type": type } }),
  ];
  return new Promise<Tally>((resolve) => {
    tally.follow(answer as never, () => resolve(tally));
    for (const chunk of chunks) answer.write(chunk);
    answer.end();
  });
}

test("a stream is counted the same wherever it is cut, and so is a plain answer", async () => {
  const [bytes, usage] = [Buffer.from(STREAM), { input_tokens: 10, cache_read_input_tokens: 5, output_tokens: 7 }];
  await check(
    fc.asyncProperty(fc.array(fc.nat(bytes.length), { maxLength: 6 }), async (cuts) => {
      const chunks = [0, ...cuts.sort((a, b) => a - b)].map((from, at, all) => bytes.subarray(from, all[at + 1]));
      expect((await tallyOf("text/event-stream", chunks)).usage).toEqual(usage);
    }) as never,
  );
  expect((await tallyOf("application/json", [Buffer.from(JSON.stringify({ model: "m", usage }))])).usage).toEqual(
    usage,
  );
});

test("a price counts the cache, the long-context tier and searches, and no model is free unless the owner says so", () => {
  const cost = (model: string, usage: object, overrides = {}) => costOf(usage, priceOf(model, overrides));
  const cached = {
    cache_read_input_tokens: 1e6,
    cache_creation_input_tokens: 2e6,
    cache_creation: { ephemeral_1h_input_tokens: 1e6 },
  };
  const price = {
    input: 4,
    output: 20,
    cacheRead: 0.2,
    cacheWrite: 5,
    tiers: [{ inputTokensAbove: 5e6, input: 9, output: 0, cacheRead: 0, cacheWrite: 0 }],
  };
  expect(cost("m", { ...cached, server_tool_use: { web_search_requests: 2 } }, { m: price })).toBeCloseTo(
    0.2 + 5 + 8 + 0.02,
  );
  expect(cost("m-20270101", { input_tokens: 6e6 }, { m: price })).toBeCloseTo(54);
  expect(cost("constructor", { output_tokens: 1e6 })).toBeGreaterThanOrEqual(
    cost("claude-fable-5-2", { output_tokens: 1e6 }),
  );
});
