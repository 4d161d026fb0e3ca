import type { Event, TurnEnded } from "../../shared/protocol.ts";
import type { Ending } from "../../shared/store/reports.ts";
import type { Holdup, Question } from "./session.ts";

/** What a session's user should hear of. A front end puts it into words. */
export type Notice =
  | { type: "accepted"; as: "new" | "resumed" | "follow-up" | "mid-turn" | "answer"; model?: string; origin?: number }
  | { type: "inbox-full" }
  | { type: "held-up"; by: Holdup }
  | { type: "question"; question: Question }
  | { type: "question-closed"; question: Question; answer: string | null }
  | { type: "refused"; reason: string; endsTurn: boolean }
  | { type: "stopped"; forced: boolean }
  | { type: "nothing-to-stop" }
  | { type: "killed" }
  | { type: "sandbox-lost"; ending: Ending; carriesOn: boolean }
  | TurnEnded
  | Extract<Event, { type: "message" | "file" | "history-lost" }>;
