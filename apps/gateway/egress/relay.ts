// Copies what a public host sends to the sandbox. A stream would allocate a buffer for every read, at a third of the speed.
import type { OnReadOpts, Socket } from "node:net";
import type { Duplex } from "node:stream";

const FIRST_BYTES = 16 * 1024;
const MOST_BYTES = 1024 * 1024;

/** One buffer for each connection, which grows while reads fill it. Reading waits until a write has let go of it. */
export function relayInto(sandbox: Duplex, upstream: () => Socket): OnReadOpts {
  let buffer = Buffer.allocUnsafeSlow(FIRST_BYTES);
  return {
    buffer: () => buffer,
    callback(bytes, filled) {
      if (bytes === buffer.length && bytes < MOST_BYTES) buffer = Buffer.allocUnsafeSlow(2 * bytes);
      let isPending = false;
      sandbox.write(filled.subarray(0, bytes), () => isPending && upstream().resume());
      isPending = sandbox.writableLength > 0;
      return !isPending;
    },
  };
}
