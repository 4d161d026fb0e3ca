// Runs in a container on the stack's network, and carries TCP to the fakes' unix sockets.
// Each argument is PORT=SOCKET.
import { connect, createServer } from "node:net";

for (const route of process.argv.slice(2)) {
  const [port, path] = route.split("=");
  createServer({ noDelay: true }, (client) => {
    const fake = connect(path);
    const reset = () => client.destroyed || client.resetAndDestroy();
    // A unix socket has no reset, so a close that leaves a request unanswered stands for one.
    let answered = false;
    client.on("data", () => (answered = false));
    fake.on("data", () => (answered = true));
    fake.on("error", reset).on("end", () => (answered ? client.end() : reset()));
    client.on("error", () => fake.destroy()).on("close", () => fake.destroy());
    client.pipe(fake).pipe(client, { end: false });
  }).listen(Number(port));
}
