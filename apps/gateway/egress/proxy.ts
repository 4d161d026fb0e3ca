// The sandbox's way to the web. A name is resolved once, and the connection goes to an address that was checked.
import { once } from "node:events";
import { Agent, type IncomingMessage, type ServerResponse } from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { createProxyServer } from "httpxy";
import { codeOf } from "../../shared/errors.ts";
import { Denial } from "../denial.ts";
import type { Names } from "../names.ts";
import { isPublic, type Range } from "./addresses.ts";

const CONNECT_TIMEOUT_MS = 20_000;

function parseTarget(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol !== "http:") throw new Denial(400, "the proxy takes http:// URLs, and CONNECT for the rest.");
  return url;
}

export function createEgress(names: Names, deniedRanges: () => Promise<Range[]>) {
  const proxy = createProxyServer();

  /** The one place where a connection to the outside is opened. */
  async function dial(url: URL): Promise<Socket> {
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const refusal = new Denial(403, `${host} is not a public address, so a sandbox cannot reach it.`);
    if (!isIP(host) && (!host.includes(".") || /\.(localhost|internal)\.?$/.test(host))) throw refusal;
    const [addresses, denied] = await Promise.all([isIP(host) ? [host] : names(host), deniedRanges()]);
    if (!addresses.every((address) => isPublic(address, denied))) throw refusal;

    const checked = addresses.map((address) => ({ address, family: isIP(address) }));
    const lookup: LookupFunction = (_name, _options, found) => process.nextTick(found, null, checked);
    const port = Number(url.port || 80);
    const socket = connect({ host, port, lookup, autoSelectFamily: true, noDelay: true, keepAlive: true });
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) }).catch((error: unknown) => {
      socket.destroy();
      throw new Denial(502, `${host}:${port} did not answer (${String(codeOf(error))}).`);
    });
    return socket.on("error", () => socket.destroy());
  }

  return {
    async tunnel(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
      const upstream = await dial(parseTarget(`http://${request.url}`));
      socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
      upstream.write(head);
      pipeline(socket, upstream, () => {});
      pipeline(upstream, socket, () => {});
    },

    async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
      const url = parseTarget(request.url ?? "");
      const upstream = await dial(url);
      if (response.closed) return void upstream.destroy();
      response.once("close", () => upstream.destroy());
      const agent = Object.assign(new Agent(), { createConnection: () => upstream });
      request.url = url.pathname + url.search;
      for (const name of ["proxy-authorization", "proxy-connection"]) delete request.headers[name];
      await proxy.web(request, response, { target: url.origin, agent, headers: { host: url.host } }).catch(() => {
        throw new Denial(502, `${url.host} broke off the connection.`);
      });
    },
  };
}

export type Egress = ReturnType<typeof createEgress>;
