import { Changes } from "../changes.ts";
import type { ModelRequest } from "./request.ts";
import type { Failure, Part, Step } from "./steps.ts";

type Outcome = Part[] | Failure;

/** The steps that follow a marker. Each request takes the next one; a retry gets the same one again. */
export class Script {
  requests: ModelRequest[] = [];
  #marker: string | RegExp;
  #steps: Step[];
  #changes = new Changes();
  #last?: { conversation: string; outcome: Promise<Outcome> };
  #failing?: { failure: Failure; left: number };

  constructor(marker: string | RegExp, steps: Step[]) {
    this.#marker = marker;
    this.#steps = steps;
  }

  /** Waits for the nth request that this script serves, counting from 0. */
  request(n: number, { timeoutMs }: { timeoutMs?: number } = {}) {
    const explain = () => `request ${n} of the script "${this.#marker}", which got ${this.requests.length}`;
    return this.#changes.wait(() => this.requests[n], explain, timeoutMs);
  }

  /** Where the marker's last occurrence lies in `text`. */
  locate(text: string) {
    const marker = this.#marker;
    if (typeof marker === "string") {
      const start = text.lastIndexOf(marker);
      return start === -1 ? undefined : { start, end: start + marker.length };
    }
    const match = [...text.matchAll(new RegExp(marker, `${marker.flags.replace("g", "")}g`))].at(-1);
    return match && { start: match.index, end: match.index + match[0].length };
  }

  async serve(request: ModelRequest): Promise<Part[]> {
    this.requests.push(request);
    this.#changes.notify();
    if (this.#failing && this.#failing.left-- > 0) throw this.#failing.failure.error;

    const conversation = `${String(request.headers["x-claude-code-session-id"])} ${request.body.messages.length} ${request.text}`;
    if (this.#last?.conversation !== conversation) {
      this.#last = { conversation, outcome: resolve(this.#steps.shift() ?? "(script ended)", request) };
    }
    const outcome = await this.#last.outcome;
    if (Array.isArray(outcome)) return outcome;
    this.#last = undefined;
    this.#failing = { failure: outcome, left: outcome.times - 1 };
    throw outcome.error;
  }
}

async function resolve(step: Step, request: ModelRequest): Promise<Outcome> {
  if (typeof step === "function") return resolve(await step(request), request);
  if (Array.isArray(step)) return step;
  return typeof step !== "string" && step.kind === "fail" ? step : [step];
}

/** The script whose marker ends latest. Of two that end together the longer wins, and then the newer. */
export function latestScript(scripts: Script[], text: string) {
  const found = scripts.flatMap((script) => {
    const place = script.locate(text);
    return place ? [{ script, ...place }] : [];
  });
  return found.sort((a, b) => a.end - b.end || b.start - a.start).at(-1)?.script;
}
