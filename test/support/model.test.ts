import { expect, test } from "vitest";
import { png } from "./image.ts";
import { listenForTest } from "./listen.ts";
import { bash, fail, gate, rawEvents, ScriptedModel, tool } from "./model/index.ts";

const tools = ["Bash", "mcp__berth__ask_user"].map((name) => ({ name, input_schema: {} }));
const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });

async function start() {
  const model = new ScriptedModel({ apiKey: "dummy" });
  const url = await listenForTest(model.server);
  const post = (body: object, { key = "dummy", path = "/v1/messages?beta=true" } = {}) =>
    fetch(url + path, {
      method: "POST",
      headers: { "x-api-key": key, "anthropic-version": "2023-06-01" },
      body: JSON.stringify({ model: "claude-test", max_tokens: 100, tools, messages: [user("hi")], ...body }),
    });
  const ask = async (...messages) => (await (await post({ messages })).json()).content;
  return { model, post, ask };
}

const image = (media_type) => ({
  type: "image",
  source: { type: "base64", media_type, data: png().toString("base64") },
});
const call = { type: "tool_use", id: "a", name: "Bash", input: {} };

test.for<[string, number, object, object?]>([
  ["a wrong key", 401, {}, { key: "other" }],
  ["another path", 404, {}, { path: "/v1/models" }],
  ["an unknown model", 404, { model: "other" }],
  ["blank text", 400, { messages: [user(" ")] }],
  ["half a surrogate pair", 400, { messages: [user("\ud83d")] }],
  ["a tool call with no result", 400, { messages: [user("hi"), assistant([call]), user("well?")] }],
  ["a result with no call", 400, { messages: [user([{ type: "tool_result", tool_use_id: "a" }])] }],
  ["an image of another type", 400, { messages: [user([image("image/jpeg")])] }],
])("refuses %s", async ([, status, body, options]) => {
  const { model, post } = await start();
  expect((await post(body, options)).status).toBe(status);
  expect(model.refusals).toHaveLength(1);
});

test("the latest marker on the user's side picks the script", async () => {
  const { model, ask } = await start();
  const task = model.on("paint", tool("ask_user", { question: "Colour?" }));
  model.on(/blu+e/, ({ result }) => `You said ${result.text}`);

  const question = await ask(user([{ type: "text", text: "paint" }, image("image/png")]));
  expect(question).toMatchObject([{ name: "mcp__berth__ask_user" }]);
  expect((await task.request(0)).images).toEqual([{ mediaType: "image/png", bytes: png() }]);
  const answer = user([{ type: "tool_result", tool_use_id: question[0].id, content: "blue" }]);
  expect(await ask(user("paint"), assistant(question), answer)).toMatchObject([{ text: "You said blue" }]);
  expect(await ask(user("paint"), assistant("blue"), user("go on"))).toMatchObject([{ text: "(script ended)" }]);
  expect(await ask(user("other"))).toMatchObject([{ text: "(no script)" }]);
});

test("side requests and retries take no step", async () => {
  const { model, post, ask } = await start();
  model.on("hi", "first", "second");
  await post({ tools: [] });
  await post({ max_tokens: 1 });
  expect(await (await post({}, { path: "/v1/messages/count_tokens" })).json()).toHaveProperty("input_tokens");
  expect(await ask(user("hi"))).toMatchObject([{ text: "first" }]);
  expect(await ask(user("hi"))).toMatchObject([{ text: "first" }]);
});

test("a failure repeats as often as it says", async () => {
  const { model, post } = await start();
  model.on("hi", fail(529, undefined, undefined, { times: 2 }), fail(402));
  const statuses = [];
  while (statuses.length < 5) statuses.push((await post({})).status);
  expect(statuses).toEqual([529, 529, 402, 402, 402]);
  expect(model.refusals).toEqual([]);
});

test("a gate holds a streamed answer", async () => {
  const { model, post } = await start();
  const hold = gate();
  model.on("hi", hold.step([rawEvents({ type: "novel" }), "Looking.", bash("ls")]));
  const response = post({ stream: true });
  await hold.reached;
  hold.open();
  expect(await (await response).text()).toMatch(
    /message_start.*event: novel.*Looking.*input_json_delta.*message_stop/s,
  );
});
