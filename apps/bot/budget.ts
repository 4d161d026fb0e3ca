/** Allows a burst, then a steady rate. */
export class Budget {
  readonly #burst: number;
  readonly #intervalMs: number;
  /** When everything spent so far will have been earned back. */
  #fullAt = 0;

  constructor(burst: number, intervalMs: number) {
    this.#burst = burst;
    this.#intervalMs = intervalMs;
  }

  /** Spends one call, and tells how long to wait before making it. */
  take(now: number): number {
    this.#fullAt = Math.max(this.#fullAt, now) + this.#intervalMs;
    return Math.max(0, this.#fullAt - this.#burst * this.#intervalMs - now);
  }
}
