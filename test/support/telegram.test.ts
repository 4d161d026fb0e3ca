import { Api, InlineKeyboard, InputFile } from "grammy";
import { expect, test } from "vitest";
import { png } from "./image.ts";
import { listenForTest } from "./listen.ts";
import { FakeTelegram } from "./telegram/index.ts";
import { until } from "./until.ts";

const TOKEN = "1:dummy";
const MB = 1024 * 1024;

async function start() {
  const tg = new FakeTelegram({ token: TOKEN });
  const apiRoot = await listenForTest(tg.server);
  return { tg, apiRoot, user: tg.user(7), api: new Api(TOKEN, { apiRoot }) };
}

const styled = (text: string, ...entities: [string, number, number, string?][]) => {
  return (api) =>
    api.sendMessage(7, text, {
      entities: entities.map(([type, offset, length, url]) => ({ type, offset, length, url })),
    });
};
const withKeyboard = (reply_markup) => (api) => api.sendMessage(7, "x", { reply_markup });
const photo = (bytes: Buffer, other?) => (api) => api.sendPhoto(7, new InputFile(bytes), other);
const document = (bytes: Buffer) => (api) => api.sendDocument(7, new InputFile(bytes));

test.for<[string, (api) => Promise<unknown>, RegExp]>([
  ["an unknown method", (api) => api.raw.sendTelepathy({}), /404/],
  ["an unknown chat", (api) => api.sendMessage(8, "x"), /chat not found/],
  ["blank text", styled(" \n"), /non-empty/],
  ["long text", styled("x".repeat(4097)), /message is too long/],
  ["half a surrogate pair", styled("a\ud83d"), /UTF-8/],
  ["an entity past the end", styled("abc", ["bold", 1, 3]), /after the end/],
  ["an entity that splits an emoji", styled("😀", ["bold", 0, 1]), /middle of a UTF-16/],
  ["bold code", styled("abc", ["bold", 0, 3], ["code", 1, 1]), /overlap/],
  ["a link to localhost", styled("abc", ["text_link", 0, 3, "http://localhost:3000"]), /Wrong HTTP URL/],
  ["101 entities", styled("x".repeat(101), ...Array.from({ length: 101 }, (_, i) => ["bold", i, 1])), /TOO_LONG/],
  ["long callback data", withKeyboard(new InlineKeyboard().text("a", "é".repeat(33))), /BUTTON_DATA_INVALID/],
  ["a row of nine", withKeyboard({ inline_keyboard: [Array(9).fill(InlineKeyboard.text("a"))] }), /too long/],
  ["a reply to nothing", (api) => api.sendMessage(7, "x", { reply_parameters: { message_id: 9 } }), /be replied/],
  ["an unknown reaction", (api) => api.setMessageReaction(7, 1, [{ type: "emoji", emoji: "✅" }]), /REACTION_INVALID/],
  ["a bad command", (api) => api.setMyCommands([{ command: "New", description: "x" }]), /BOT_COMMAND_INVALID/],
  ["a long caption", photo(png(), { caption: "x".repeat(1025) }), /caption is too long/],
  ["a photo that is none", photo(Buffer.from("text")), /IMAGE_PROCESS_FAILED/],
  ["a thin photo", photo(png(10, 201)), /PHOTO_INVALID_DIMENSIONS/],
  ["a heavy photo", photo(Buffer.concat([png(), Buffer.alloc(10 * MB)])), /too big for a photo/],
  ["an empty file", document(Buffer.alloc(0)), /non-empty/],
  ["a file over 50 MB", document(Buffer.alloc(50 * MB + 1)), /413/],
])("refuses %s", async ([, call, description]) => {
  const { tg, api, user } = await start();
  user.say("hello");
  await expect(call(api)).rejects.toThrow(description);
  expect(tg.refusals).toHaveLength(1);
  expect(user.messages).toHaveLength(1);
});

test("refuses a wrong token", async () => {
  const { apiRoot } = await start();
  await expect(new Api("1:other", { apiRoot }).getMe()).rejects.toThrow(/401/);
});

test("trims text, shows edits live, and refuses an edit that changes nothing", async () => {
  const { api, user } = await start();
  await styled("\n one \n", ["bold", 2, 5])(api);
  const message = await user.sees("one");
  expect(message).toMatchObject({ text: "one", entities: [{ offset: 0, length: 3 }] });
  await api.editMessageText(7, message.message_id, "two");
  expect(message.text).toBe("two");
  await expect(api.editMessageText(7, message.message_id, "two ")).rejects.toThrow(/not modified/);
  await expect(user.sees("two", { timeoutMs: 1 })).rejects.toThrow(/#1 bot: two/);
});

test("answers 429 after a burst of eight", async () => {
  const { api } = await start();
  const results = await Promise.allSettled(Array.from({ length: 9 }, () => api.sendMessage(7, "x")));
  expect(results.filter((it) => it.status === "rejected")).toMatchObject([
    { reason: { parameters: { retry_after: 1 } } },
  ]);
});

test("keeps an update until a higher offset confirms it", async () => {
  const { api, user } = await start();
  const poll = api.getUpdates({ timeout: 30 });
  user.say("/new look in /usr/bin");
  const [update] = await poll;
  expect(update.message?.entities).toEqual([{ type: "bot_command", offset: 0, length: 4 }]);
  expect(await api.getUpdates()).toEqual([update]);
  expect(await api.getUpdates({ offset: update.update_id + 1, allowed_updates: ["callback_query"] })).toEqual([]);
  user.say("filtered out");
  expect(await api.getUpdates()).toEqual([]);
});

test("a second poller or a webhook is a conflict", async () => {
  const { tg, api } = await start();
  const first = api.getUpdates({ timeout: 30 }).catch((error) => error);
  await until(() => tg.calls[0]?.params.timeout);
  await api.getUpdates();
  expect(await first).toMatchObject({ error_code: 409 });
  await api.setWebhook("https://example.com/hook");
  await expect(api.getUpdates()).rejects.toThrow(/webhook is active/);
});

test("a removed button can still be tapped", async () => {
  const { api, user } = await start();
  await withKeyboard(new InlineKeyboard().text("Yes", "y"))(api);
  const question = await user.sees("x");
  await api.editMessageReplyMarkup(7, question.message_id);
  expect(question.buttons).toEqual([]);
  const answer = user.tap(question, "Yes");
  const [{ callback_query: query }] = await api.getUpdates();
  await api.answerCallbackQuery(query.id, { text: `Got ${query.data}` });
  expect(await answer).toEqual({ text: "Got y" });
});

test("carries files both ways, and refuses a download over 20 MB", async () => {
  const { api, apiRoot, user } = await start();
  await api.sendDocument(7, new InputFile(png(), "my plot.png"), { caption: "Plot", disable_notification: true });
  expect(await user.sees("Plot")).toMatchObject({ silent: true, file: { name: "my plot.png", bytes: png() } });

  user.sendPhoto(png());
  user.sendDocument("big.bin", Buffer.alloc(20 * MB + 1));
  const [small, big] = await api.getUpdates();
  const { file_path } = await api.getFile(small.message.photo.at(-1).file_id);
  const download = await fetch(`${apiRoot}/file/bot${TOKEN}/${file_path}`);
  expect(Buffer.from(await download.arrayBuffer())).toEqual(png());
  await expect(api.getFile(big.message.document.file_id)).rejects.toThrow(/file is too big/);
});

test("of the injected faults, only a dropped reply delivers the message", async () => {
  const { tg, api, user } = await start();
  for (const fault of [{ status: 429, retryAfter: 3 }, "reset", "drop-reply"] as const) {
    tg.failNext("sendMessage", fault);
    await expect(api.sendMessage(7, JSON.stringify(fault))).rejects.toThrow(/429|Network/);
  }
  tg.setDown(true);
  await expect(api.sendMessage(7, "down")).rejects.toThrow(/Network/);
  expect(user.messages.map((message) => message.text)).toEqual(['"drop-reply"']);
  expect(tg.refusals).toEqual([]);
});
