import { MINUTE_MS } from "../shared/limits.ts";
import { EXIT_WOUND_DOWN, EXIT_WOUND_DOWN_WITH_NEWS } from "../shared/protocol.ts";
import type { Engine } from "./engines/engine.ts";
import type { Journal } from "./journal.ts";
import type { Link } from "./link.ts";
import type { Questions } from "./questions.ts";

interface Parts {
  link: Link;
  journal: Journal;
  questions: Questions;
  engine: Engine;
}

/** `docker compose down` knows nothing of sandboxes, so they leave by themselves. The journal waits on the volume. */
export function windDownWhenAlone(afterMs: number, { link, journal, questions, engine }: Parts): void {
  setInterval(
    () => {
      if (link.downMs < afterMs || (engine.isRunning() && !questions.isWaiting)) return;
      process.exit(journal.pending.length > 0 ? EXIT_WOUND_DOWN_WITH_NEWS : EXIT_WOUND_DOWN);
    },
    Math.min(afterMs / 4, MINUTE_MS),
  );
}
