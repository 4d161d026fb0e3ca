// Stands in for the site that publishes Whisper's models. It holds back half of the model until /finish is asked for.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const model = readFileSync("/fakes/model.bin");
const half = Math.floor(model.length / 2);
const finished = Promise.withResolvers<void>();

createServer(({ url = "" }, response) => {
  console.log(url);
  const begin = (then: () => void) =>
    response.writeHead(200, { "content-length": model.length }).write(model.subarray(0, half), then);

  switch (url) {
    case "/ggml-base-q8_0.bin":
      return response.writeHead(302, { location: "/storage" }).end();
    case "/storage":
      return begin(() => void finished.promise.then(() => response.end(model.subarray(half))));
    case "/finish":
      finished.resolve();
      return response.end();
    case "/ggml-cut.bin":
      return begin(() => response.destroy());
    case "/ggml-page.bin":
      return response.end("<html>Sign in to use this network</html>");
    default:
      return response.writeHead(404).end("<html>Not found</html>");
  }
}).listen(8080, () => console.log("Listening"));
