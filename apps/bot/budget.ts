/** Allows a burst, then a steady rate. */
export class Budget {
  readonly #burst: number;
  readonly #intervalMs: number;
  /** When everything spent so far will have been earned back. */
  #fullAt = 0;
  #pausedUntil = 0;

  constructor(burst: number, intervalMs: number) {
    this.#burst = burst;
    this.#intervalMs = intervalMs;
  }

  /** How long until a call can be made that leaves `reserve` calls over. */
  waitMs(now: number, reserve = 0): number {
    return Math.max(0, this.#pausedUntil - now, this.#fullAt - (this.#burst - 1 - reserve) * this.#intervalMs - now);
  }

  pause(until: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, until);
  }

  spend(now: number): void {
    this.#fullAt = Math.max(this.#fullAt, now) + this.#intervalMs;
  }
}
