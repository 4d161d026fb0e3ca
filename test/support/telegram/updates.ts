import { randomInt } from "node:crypto";
import type { Params } from "./params.ts";
import { Refusal } from "./refusal.ts";

const OFF_BY_DEFAULT = ["chat_member", "message_reaction", "message_reaction_count"];
const conflict = (reason: string) => new Refusal(409, `Conflict: ${reason}`);

/** The update queue. An update stays in `pending` until a poll names a higher offset. */
export class Updates {
  pending: Params[] = [];
  nextId = randomInt(1e8, 9e8);
  #allowed: string[] = [];
  #webhook = "";
  #endPoll?: (refusal?: Refusal) => void;

  /** `allowed_updates` filters an update when it is made, not when it is fetched. */
  push(type: string, payload: object) {
    if (this.#allowed.length > 0 ? !this.#allowed.includes(type) : OFF_BY_DEFAULT.includes(type)) return;
    this.pending.push({ update_id: this.nextId++, [type]: structuredClone(payload) });
    this.#endPoll?.();
  }

  async poll({ offset = 0, limit = 100, timeout = 0, allowed_updates }: Params, hangUp: AbortSignal) {
    if (this.#webhook) {
      throw conflict(
        "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first",
      );
    }
    this.#endPoll?.(
      conflict("terminated by other getUpdates request; make sure that only one bot instance is running"),
    );
    this.#allowed = allowed_updates ?? this.#allowed;
    this.pending = offset < 0 ? this.pending.slice(offset) : this.pending.filter((it) => it.update_id >= offset);
    if (this.pending.length === 0 && timeout > 0) await this.#hold(timeout * 1000, hangUp);
    return this.pending.slice(0, Math.min(Math.max(limit, 1), 100));
  }

  setWebhook(url: string, dropPending = false) {
    this.#webhook = url;
    if (dropPending) this.pending = [];
    if (url) this.#endPoll?.(conflict("terminated by setWebhook request"));
  }

  #hold(ms: number, hangUp: AbortSignal) {
    return new Promise<void>((resolve, reject) => {
      const end = (refusal?: Refusal) => {
        clearTimeout(timer);
        if (this.#endPoll === end) this.#endPoll = undefined;
        if (refusal) reject(refusal);
        else resolve();
      };
      const timer = setTimeout(end, ms);
      hangUp.addEventListener("abort", () => end());
      this.#endPoll = end;
    });
  }
}
