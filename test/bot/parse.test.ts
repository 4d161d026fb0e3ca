import { expect, test } from "vitest";
import { sessionInFooter, tag } from "../../apps/bot/chat/footer.ts";
import { parseCommand, parseModel } from "../../apps/bot/chat/parse.ts";
import { newSessionId } from "../../apps/bot/sessions/ids.ts";
import { anyText, check, fc } from "../support/properties.ts";

test.each([
  ["model opus fix it", "opus", "fix it"],
  ["Model Sonnet\nfix it", "sonnet", "fix it"],
  ["  model  “haiku”, fix it", "haiku", "fix it"],
  ["model opus[1m] fix it", "opus[1m]", "fix it"],
  ["model claude-opus-5-6 fix\n  it", "claude-opus-5-6", "fix\n  it"],
  ["model opus", "opus", ""],
  ["model default", "default", ""],
])("%j picks a model", (message, model, text) => {
  expect(parseModel(message)).toEqual({ model, text });
});

test("an id that may be prose keeps its words", () => {
  expect(parseModel("model qwen3:8b fix it")).toEqual({ model: "qwen3:8b", prefix: "model qwen3:8b ", text: "fix it" });
});

test.each([
  "Model the schema for a shop",
  "model default values for the form",
  "Model 3D shapes",
  "model v2 is broken",
  "Model ISO-8601 dates",
  "model user-profiles as a table",
  "models opus and haiku differ",
  "model\nopus",
  "the model opus is slow",
])("%j is prose", (text) => {
  expect(parseModel(text)).toEqual({ text });
});

test.each([
  ["/new fix it", { name: "new", rest: "fix it" }],
  [" /NEW@berth_bot\nfix it", { name: "new", rest: "fix it", bot: "berth_bot" }],
  ["/My-Cmd a", { name: "my-cmd", rest: "a" }],
  ["/stop.", { name: "stop", rest: "" }],
  ["Shutdown.", { name: "kill", rest: "" }],
  ["“shutdown” ", { name: "kill", rest: "" }],
  ["shutdown the server cleanly", null],
  ["/etc/hosts is wrong", null],
  ["/new.txt is missing", null],
])("%j as a command", (text, expected) => {
  expect(parseCommand(text)).toEqual(expected);
});

test("a prefix takes only itself off a message", async () => {
  await check(
    fc.property(anyText(), fc.constantFrom(" ", "\n"), (text, gap) => {
      expect(parseModel(`model opus${gap}${text}`)).toEqual({ model: "opus", text: text.trimStart() });
      expect(text.endsWith(parseModel(text).text)).toBe(true);
      expect(parseCommand(`/new${gap}${text}`)).toEqual({ name: "new", rest: text.trimStart() });
    }),
  );
});

test("a footer names its session whatever stands above it", async () => {
  await check(
    fc.property(anyText(), (text) => {
      const id = newSessionId();
      expect(sessionInFooter(`${text}\nDone [other].\n\nDone ${tag(id)}. opus[1m] · $1`)).toBe(id);
    }),
  );
});
