// Who is calling? Each sandbox has a network of its own and cannot forge an address, so the address says.
import type { IncomingMessage } from "node:http";
import type { Redis } from "ioredis";
import { TOKEN_HEADER } from "../shared/protocol.ts";
import { leaseKey, readHostAddresses } from "../shared/store/hosts.ts";
import { awakeOn, readOrder } from "../shared/store/orders.ts";
import { isSameSecret } from "../shared/token.ts";
import { Denial } from "./denial.ts";

export interface Caller {
  session: string;
  token: string;
}

const CANNOT_KNOW = "the gateway cannot reach its store. Try again shortly.";

/** Redis is asked every time, so a token ends at once. While Redis is away, its last answers stand. */
export class Callers {
  readonly #redis: Redis;
  readonly #host: string;
  readonly #known = new Map<string, Caller>();
  #hostAddresses: string[] | null = null;

  constructor(redis: Redis, host: string) {
    this.#redis = redis;
    this.#host = host;
  }

  /** The awake session that the request comes from. */
  async identify(request: IncomingMessage): Promise<Caller> {
    const address = request.socket.remoteAddress ?? "";
    const fresh = await this.#ask(() => this.#look(address));
    if (fresh === null) {
      this.#known.delete(address);
      throw new Denial(401, "this session is not awake.");
    }
    if (fresh) this.#known.set(address, fresh);
    const caller = this.#known.get(address);
    if (!caller) throw new Denial(503, CANNOT_KNOW);
    return caller;
  }

  /** As `identify`, and the request must carry that session's own token. */
  async authenticate(request: IncomingMessage): Promise<Caller> {
    const caller = await this.identify(request);
    if (isSameSecret(request.headers[TOKEN_HEADER] ?? request.headers["x-api-key"], caller.token)) return caller;
    throw this.#redis.status === "ready"
      ? new Denial(401, "that is not this session's token.")
      : new Denial(503, CANNOT_KNOW);
  }

  async hostAddresses(): Promise<string[]> {
    this.#hostAddresses = (await this.#ask(() => readHostAddresses(this.#redis, this.#host))) ?? this.#hostAddresses;
    if (!this.#hostAddresses) throw new Denial(503, CANNOT_KNOW);
    return this.#hostAddresses;
  }

  async #look(address: string): Promise<Caller | null> {
    const session = await this.#redis.get(leaseKey(this.#host, address));
    const token = session && awakeOn(this.#host, await readOrder(this.#redis, session))?.token;
    return session && token ? { session, token } : null;
  }

  /** Undefined when Redis gives no answer. */
  async #ask<T>(question: () => Promise<T>): Promise<T | undefined> {
    return this.#redis.status === "ready" ? question().catch(() => undefined) : undefined;
  }
}
