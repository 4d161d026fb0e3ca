import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { Api } from "grammy";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Batch } from "../../apps/bot/batch.ts";
import { createDeliver } from "../../apps/bot/outbox/deliver.ts";
import { createMessageIndex } from "../../apps/bot/outbox/messages.ts";
import { Outbox } from "../../apps/bot/outbox/outbox.ts";
import { createLog } from "../../apps/shared/log.ts";
import { startRedis } from "../support/redis.ts";
import { FakeTelegram } from "../support/telegram/index.ts";
import { until } from "../support/until.ts";

const TOKEN = "1:dummy";
const log = createLog("fatal", []);
let server: Awaited<ReturnType<typeof startRedis>>;
let redis: Redis;

beforeAll(async () => {
  server = await startRedis();
  redis = new Redis(server.port, server.host);
});
afterAll(async () => {
  redis.disconnect();
  await server.stop();
});

async function setUp() {
  const tg = new FakeTelegram({ token: TOKEN });
  await once(tg.server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    await until(async () => (await redis.hlen("berth:outbox")) === 0);
    tg.server.close().closeAllConnections();
  });
  const api = new Api(TOKEN, { apiRoot: `http://127.0.0.1:${(tg.server.address() as AddressInfo).port}` });
  const outbox = new Outbox(redis, createDeliver(api, createMessageIndex(redis, 1)), log);
  const post = (chat: number, texts: string[], through = outbox) => {
    const batch = new Batch(redis);
    for (const text of texts) through.post(batch, chat, { type: "text", text }, { session: "a" });
    return batch.commit();
  };
  return { tg, outbox, post };
}

test("a burst leaves in order and inside the flood budget, though calls fail on the way", async () => {
  const { tg, post } = await setUp();
  const texts = Array.from({ length: 9 }, (_, index) => `message ${index}`);
  const user = tg.user(1);
  tg.failNext("sendMessage", { status: 502 });
  await post(1, texts);
  await user.sees("message 8");
  expect(user.messages.map((it) => it.text)).toEqual(texts);
  expect(tg.refusals).toEqual([]);
});

test("a message that Telegram refuses for good does not jam those behind it", async () => {
  const { tg, post } = await setUp();
  const user = tg.user(1);
  tg.failNext("sendMessage", { status: 403, description: "Forbidden: bot was blocked by the user" });
  await post(1, ["refused", "taken"]);
  await user.sees("taken");
  expect(user.messages).toHaveLength(1);
});

test("what one bot left unsent, the next one sends", async () => {
  const { tg, outbox, post } = await setUp();
  const user = tg.user(1);
  await post(1, ["first", "second"], new Outbox(redis, () => new Promise(() => {}), log));
  await outbox.load();
  await post(1, ["third"]);
  await user.sees("third");
  expect(user.messages.map((it) => it.text)).toEqual(["first", "second", "third"]);
});

test("an edit that gets 429 holds its chat for that long and no other, and one that gets 502 stays an edit", async () => {
  const { tg, outbox, post } = await setUp();
  const [user, other] = [tg.user(1), tg.user(2)];
  const batch = new Batch(redis);
  outbox.post(batch, 1, { type: "text", text: "before", key: "k", buttons: [{ label: "Go", data: "go" }] });
  outbox.post(batch, 1, { type: "edit", key: "k", text: "after" });
  outbox.post(batch, 1, { type: "text", text: "next" });
  tg.failNext("editMessageText", { status: 429, retryAfter: 2 });
  tg.failNext("editMessageText", { status: 502 });
  await batch.commit();
  const refused = await until(() => tg.calls.find((call) => call.status === 429));
  await post(2, ["meanwhile"]);

  await user.sees("next");
  const later = tg.calls.slice(tg.calls.indexOf(refused) + 1);
  expect(later.map((call) => call.params.chat_id)).toEqual([2, 1, 1, 1]);
  expect(later[1]!.at - refused.at).toBeGreaterThanOrEqual(2000);
  expect([user, other].map(({ messages }) => messages.map((it) => it.text))).toEqual([
    ["after", "next"],
    ["meanwhile"],
  ]);
});

test("a send is repeated only where its outcome cannot be known", async () => {
  const { tg, post } = await setUp();
  const user = tg.user(1);
  tg.failNext("sendMessage", "reset");
  await post(1, ["never arrived"]);
  await user.sees("never arrived");
  tg.failNext("sendMessage", "drop-reply");
  await post(1, ["reply lost", "last"]);
  await user.sees("last");
  expect(user.messages.map((it) => it.text)).toEqual(["never arrived", "reply lost", "reply lost", "last"]);
});

test("an answer goes ahead of pending edits, which leave it budget", async () => {
  const { tg, outbox } = await setUp();
  const user = tg.user(1);
  const batch = new Batch(redis);
  outbox.post(batch, 1, { type: "text", text: "0", silent: true, key: "k" }, { session: "a" });
  for (let step = 1; step <= 6; step++)
    outbox.post(batch, 1, { type: "edit", key: "k", text: `${step}`, buttons: [] }, { session: "a" });
  await batch.commit();
  await until(() => user.messages[0]?.text === "3");

  outbox.post(batch, 1, { type: "text", text: "The answer." }, { session: "a" });
  await batch.commit();
  await user.sees("The answer.");
  await until(() => user.messages[0]!.text === "6");
  expect(tg.calls.map((call) => call.params.text)).toEqual(["0", "1", "2", "3", "The answer.", "4", "5", "6"]);
});
