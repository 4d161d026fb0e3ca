// Simulated runners, straight on the bot's port. Each sends durable events at a steady rate, and waits for them all.
import { once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { WebSocket } from "ws";

const [runners, perSecond, seconds] = process.argv.slice(2).map(Number) as [number, number, number];
const waits: number[] = [];

async function dial(index: number) {
  const socket = new WebSocket("ws://bot:8080/link", { headers: { "x-berth-token": `sim-${index}.dummy` } });
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "hello", protocol: 1 }));
  return socket;
}

async function run(socket: WebSocket, index: number) {
  const total = perSecond * seconds;
  const sentAt: number[] = [];
  const done = Promise.withResolvers<void>();
  socket.on("close", () => done.reject(new Error(`The bot dropped runner ${index}.`)));
  socket.on("message", (data: Buffer) => {
    const frame = JSON.parse(data.toString());
    if (frame.type !== "stored") return;
    waits.push(performance.now() - sentAt[frame.at.seq]!);
    if (frame.at.seq === total) done.resolve();
  });
  const start = performance.now() + (index / runners) * (1000 / perSecond);
  for (let seq = 1; seq <= total; seq++) {
    await pause(Math.max(0, start + (seq * 1000) / perSecond - performance.now()));
    sentAt[seq] = performance.now();
    socket.send(JSON.stringify({ type: "event", at: { run: 1, seq }, event: { type: "background", tasks: seq } }));
  }
  await done.promise;
}

const sockets = [];
for (let index = 0; index < runners; index++) sockets.push(await dial(index));
await Promise.all(sockets.map(run));
console.log(
  JSON.stringify({ confirmed: waits.length, waits: waits.filter((_, index) => index % 100 === 0).map(Math.round) }),
);
process.exit(0);
