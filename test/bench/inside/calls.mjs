// Prints the times of model calls the size of a first request, on one connection. Arguments: the base URL and the key.
import { once } from "node:events";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";

const [base, key] = process.argv.slice(-2);
const body = JSON.stringify({
  model: "claude-x",
  max_tokens: 1,
  messages: [{ role: "user", content: "x".repeat(60_000) }],
});
const headers = { "x-api-key": key, "anthropic-version": "2023-06-01", "content-type": "application/json" };
const agent = new Agent({ keepAlive: true });

const times = [];
for (let call = 0; call < 300; call++) {
  const start = performance.now();
  const [response] = await once(
    request(`${base}/v1/messages`, { method: "POST", headers, agent }).end(body),
    "response",
  );
  const reply = await text(response);
  if (response.statusCode !== 200) throw new Error(reply);
  times.push(performance.now() - start);
}
console.log(JSON.stringify(times.slice(50)));
