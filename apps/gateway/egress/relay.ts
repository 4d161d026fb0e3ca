// Copies what a public host sends to the sandbox. A stream would allocate a buffer for every read, at a third of the speed.
import type { OnReadOpts, Socket } from "node:net";
import type { Duplex } from "node:stream";

const SMALL_BYTES = 16 * 1024;
const LARGE_BYTES = 1024 * 1024;
const MOST_LARGE = 32;

/** Each connection reads into one buffer. It has a large one only while its reads fill a small one, and if one is left. */
export function createRelays() {
  const lent = new Set<Duplex>();

  /** Reading waits until a write has let go of the buffer. */
  return (sandbox: Duplex, upstream: () => Socket): OnReadOpts => {
    const small = Buffer.allocUnsafeSlow(SMALL_BYTES);
    let buffer = small;
    let shortReads = 0;
    sandbox.once("close", () => lent.delete(sandbox));
    return {
      buffer: () => buffer,
      callback(bytes, filled) {
        shortReads = bytes < SMALL_BYTES ? shortReads + 1 : 0;
        if (shortReads > 2 && lent.delete(sandbox)) buffer = small;
        else if (shortReads === 0 && buffer === small && lent.size < MOST_LARGE && !sandbox.destroyed) {
          lent.add(sandbox);
          buffer = Buffer.allocUnsafeSlow(LARGE_BYTES);
        }
        let isPending = false;
        sandbox.write(filled.subarray(0, bytes), () => isPending && upstream().resume());
        isPending = sandbox.writableLength > 0;
        return !isPending;
      },
    };
  };
}
