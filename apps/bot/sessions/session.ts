import { z } from "zod";
import { Command, Position, QuestionId } from "../../shared/protocol.ts";
import { type Order, ScaffoldHash, SessionId } from "../../shared/store/orders.ts";

export const Question = z.object({
  id: QuestionId,
  text: z.string(),
  options: z.array(z.string()),
  /** The agent's turn is held up by it. A question stays open after that turn is over. */
  blocking: z.boolean(),
});
export type Question = z.infer<typeof Question>;

export const Holdup = z.enum(["no-slot", "no-worker", "slow"]);
export type Holdup = z.infer<typeof Holdup>;

const Sandbox = z.object({
  token: z.string(),
  wantedAt: z.number(),
  sleptMs: z.number().nullable(),
  linked: z.boolean(),
  /** What the user was last told of why it has not started. */
  holdup: Holdup.nullable(),
  turnSince: z.number().nullable(),
  stoppingSince: z.number().nullable(),
  backgroundTasks: z.int(),
});

export const Session = z.object({
  id: SessionId,
  chat: z.number(),
  user: z.number(),
  host: z.string(),
  scaffold: ScaffoldHash,
  title: z.string(),
  createdAt: z.number(),
  /** The last message from the user, question from the agent, or end of a turn. */
  activeAt: z.number(),
  model: z.string().nullable(),
  costUsd: z.number(),

  /** Counts the session's containers, one after another. */
  run: z.int(),
  sandbox: Sandbox.nullable(),
  asleepSince: z.number().nullable(),
  /** The run whose container the user is waiting to see gone. */
  killing: z.int().nullable(),
  /** Sandboxes lost since the user last wrote or a turn last ended. */
  losses: z.int(),

  inbox: z.array(Command),
  questions: z.array(Question),
  /** The last event that was acted on. */
  journaled: Position,
});
export type Session = z.infer<typeof Session>;

export type Birth = Pick<Session, "id" | "chat" | "user" | "host" | "scaffold" | "title">;

export function newSession(birth: Birth, now: number): Session {
  return {
    ...birth,
    createdAt: now,
    activeAt: now,
    model: null,
    costUsd: 0,
    run: 0,
    sandbox: null,
    asleepSince: null,
    killing: null,
    losses: 0,
    inbox: [],
    questions: [],
    journaled: { run: 0, seq: 0 },
  };
}

export type State = "queued" | "working" | "waiting" | "idle" | "asleep";

/** The state follows from the facts of the record, so the two cannot disagree. */
export function stateOf({ sandbox, inbox, questions }: Session): State {
  if (!sandbox) return "asleep";
  if (!sandbox.linked) return "queued";
  if (questions.some((question) => question.blocking)) return "waiting";
  if (sandbox.turnSince !== null || inbox.length > 0) return "working";
  return questions.length > 0 ? "waiting" : "idle";
}

export function isAtWork(session: Session): boolean {
  const state = stateOf(session);
  return state === "queued" || state === "working" || session.questions.length > 0;
}

export function orderOf({ run, scaffold, sandbox, killing }: Session): Order {
  return { run, scaffold, token: sandbox?.token ?? null, linked: sandbox?.linked ?? false, killing };
}
