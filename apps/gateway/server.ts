// Everything that a sandbox may ask of the gateway is listed here.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Log } from "../shared/log.ts";
import { LINK_PATH } from "../shared/protocol.ts";
import { isHealthCheck, respond } from "../shared/service.ts";
import type { Callers } from "./callers.ts";
import { Denial, denyRequest, denySocket } from "./denial.ts";
import type { Egress } from "./egress/proxy.ts";
import { type BotRoutes, isFileTransfer } from "./link.ts";
import { isModelCall, type ModelRoute } from "./model.ts";

const CONNECTIONS_PER_SANDBOX = 512;

interface Parts {
  callers: Callers;
  model: ModelRoute;
  bot: BotRoutes;
  egress: Egress;
  isHealthy: () => boolean;
  log: Log;
}

export function createGateway({ callers, model, bot, egress, isHealthy, log }: Parts): Server {
  const notOffered = () => new Denial(404, "the gateway does not pass that on.");

  /** Serves one request for its caller, and turns any failure into a Denial. */
  async function serve(
    request: IncomingMessage,
    check: "identify" | "authenticate",
    route: (session: string) => Promise<void>,
    deny: (denial: Denial) => void,
  ): Promise<void> {
    let session: string | undefined;
    try {
      ({ session } = await callers[check](request));
      if (!request.socket.destroyed) await route(session);
    } catch (error) {
      const denial = error instanceof Denial ? error : new Denial(502, "the connection failed.");
      log.debug({ session, status: denial.status, err: error }, "request denied");
      deny(denial);
    }
  }

  function onRequest(request: IncomingMessage, response: ServerResponse): unknown {
    const deny = (denial: Denial) => denyRequest(response, denial);
    if (isHealthCheck(request)) return respond(response, isHealthy() ? 200 : 503);
    if (isModelCall(request)) return serve(request, "authenticate", (id) => model(id, request, response), deny);
    if (isFileTransfer(request)) return serve(request, "authenticate", () => bot.file(request, response), deny);
    if (request.url?.startsWith("/")) return deny(notOffered());
    return serve(request, "identify", () => egress.forward(request), deny);
  }

  function onSocket(request: IncomingMessage, socket: Duplex, head: Buffer): unknown {
    socket.on("error", () => socket.destroy());
    const deny = (denial: Denial) => denySocket(socket, denial);
    if (request.method === "CONNECT")
      return serve(request, "identify", () => egress.tunnel(request, socket, head), deny);
    if (request.url === LINK_PATH) return serve(request, "authenticate", () => bot.link(request, socket, head), deny);
    return deny(notOffered());
  }

  const open = new Map<string | undefined, number>();
  function onConnection(socket: Socket): void {
    const address = socket.remoteAddress;
    const add = (change: number) => {
      const total = (open.get(address) ?? 0) + change;
      if (total === 0) open.delete(address);
      else open.set(address, total);
      return total;
    };
    socket.once("close", () => add(-1));
    if (add(1) > CONNECTIONS_PER_SANDBOX) socket.destroy();
  }

  // A removed sandbox closes nothing, so TCP keep-alive is what frees its connections.
  const options = { keepAlive: true, keepAliveInitialDelay: 30_000, keepAliveTimeout: 120_000, requestTimeout: 0 };
  return createServer({ ...options, headersTimeout: 130_000 }, onRequest)
    .on("connect", onSocket)
    .on("upgrade", onSocket)
    .on("connection", onConnection);
}
