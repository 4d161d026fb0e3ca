import type { Event, TurnEnded } from "../../shared/protocol.ts";
import type { Ending } from "../../shared/store/reports.ts";
import type { Ack, Question, Session } from "./session.ts";

/** Why nothing happens. */
export type Holdup =
  | { by: "no-slot"; place: number; holders: Session[] }
  | { by: "no-room"; shortOf: "disk" | "memory" }
  | { by: "host-away"; host: string; movesInMs: number | null }
  | { by: "stuck"; quietMs: number; action: string | null }
  | { by: "retrying"; status: number }
  | { by: "no-worker" | "slow" };

/** Why Berth itself ended a sandbox that was in use. */
export type Verdict =
  | { cause: "stuck"; quietMs: number }
  | { cause: "disk"; bytes: number; limitBytes: number }
  | { cause: "host-gone"; host: string };

/** What a session's user should hear of. A front end puts it into words. */
export type Notice =
  | ({ type: "accepted" } & Ack)
  | { type: "passed-on"; origin?: number }
  | { type: "inbox-full" }
  | { type: "held-up"; holdup: Holdup }
  | { type: "holdup-over"; ack: Ack | null }
  | { type: "moved"; from: string | null; snapshotAgeMs: number }
  | { type: "question"; question: Question }
  | { type: "question-closed"; question: Question; answer: string | null }
  | { type: "refused"; reason: string; endsTurn: boolean }
  | { type: "stopped"; forced: boolean }
  | { type: "nothing-to-stop" }
  | { type: "killed"; hadBegun: boolean }
  | { type: "background-ended"; why: Ending | null }
  | { type: "still-killing" }
  | { type: "volume-lost" }
  | { type: "sandbox-lost"; why: Ending | Verdict; carriesOn: boolean }
  | TurnEnded
  | Extract<Event, { type: "message" | "file" | "history-lost" }>;
