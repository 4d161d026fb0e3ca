// The runner's one connection to the bot. It dials again for as long as the sandbox lives.
import { EventEmitter, once } from "node:events";
import { WebSocket } from "ws";
import { tryJson } from "../shared/json.ts";
import {
  type Command,
  DownFrame,
  type Event,
  LINK_PATH,
  PING_INTERVAL_MS,
  PROTOCOL_VERSION,
  TOKEN_HEADER,
  type UpFrame,
} from "../shared/protocol.ts";
import type { Journal } from "./journal.ts";

/** How many events may gather while the bot is away before the agent's tools wait for it. */
const MOST_PENDING = 100;

export class Link extends EventEmitter<{ welcome: [sleptMs: number | null]; command: [Command] }> {
  readonly #url: string;
  readonly #token: string;
  readonly #journal: Journal;
  #open: WebSocket | null = null;

  constructor(gateway: string, token: string, journal: Journal) {
    super();
    this.#url = gateway + LINK_PATH;
    this.#token = token;
    this.#journal = journal;
    journal.on("added", (entry) => this.#send(entry));
  }

  dial(failures = 0): void {
    const socket = new WebSocket(this.#url, {
      headers: { [TOKEN_HEADER]: this.#token },
      handshakeTimeout: 5000,
      perMessageDeflate: false,
    });
    const silence = setTimeout(() => socket.terminate(), 3 * PING_INTERVAL_MS);
    socket.on("ping", () => silence.refresh());
    socket.on("error", () => {});
    socket.on("open", () => {
      this.#open = socket;
      for (const entry of this.#journal.pending) this.#send(entry);
      this.#send({ type: "hello", protocol: PROTOCOL_VERSION });
    });
    socket.on("message", (data: Buffer) => {
      failures = 0;
      const frame = tryJson(DownFrame, data.toString());
      if (frame?.type === "stored") this.#journal.confirm(frame.at);
      else if (frame?.type === "command") this.emit("command", frame.command);
      else if (frame?.type === "welcome") this.emit("welcome", frame.sleptMs);
    });
    socket.on("close", () => {
      this.#open = null;
      clearTimeout(silence);
      setTimeout(() => this.dial(failures + 1), Math.min(20 * 2 ** failures, 1000));
    });
  }

  /** Journals what the agent wants to say, and waits until the bot has it, so the agent cannot outrun the chat. */
  async say(event: Event): Promise<void> {
    const entry = this.#journal.add(event);
    const { pending } = this.#journal;
    const mustWait = this.#open !== null || pending.length > MOST_PENDING;
    while (mustWait && this.#journal.pending.includes(entry)) await once(this.#journal, "stored");
  }

  #send(frame: UpFrame): void {
    this.#open?.send(JSON.stringify(frame));
  }
}
