/** Runs work one piece at a time for each key, in the order it was given. */
export class Serial<Key = string> {
  readonly #tails = new Map<Key, Promise<unknown>>();

  run<T>(key: Key, work: () => Promise<T>): Promise<T> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(work);
    const forget = () => this.#tails.get(key) === tail && this.#tails.delete(key);
    const tail: Promise<unknown> = result.then(forget, forget);
    this.#tails.set(key, tail);
    return result;
  }
}
