import { readFileSync, statSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { createServer as createSecureServer } from "node:https";

const serve: RequestListener = (request, response) => {
  if (request.url === "/echo") return void request.pipe(response);
  const path = `/web/site${new URL(request.url!, "http://web").pathname}`;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) response.writeHead(404).end();
  else if (stats.isFile()) response.end(readFileSync(path));
  else response.writeHead(200, { "content-type": "text/html" }).end(readFileSync(`${path}/index.html`));
};

createServer(serve).listen(80);
createSecureServer({ key: readFileSync("/web/key.pem"), cert: readFileSync("/web/cert.pem") }, serve).listen(443);
