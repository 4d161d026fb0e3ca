// What the agent's questions, and the user's decisions on them, do to a record.
import { LIMITS } from "../../shared/limits.ts";
import type { Asked } from "../../shared/protocol.ts";
import type { Decision } from "../../shared/rules.ts";
import { clip } from "../../shared/words.ts";
import type { World } from "./lifecycle.ts";
import type { Notice } from "./notices.ts";
import type { Question, Session } from "./session.ts";

const MOST_SCOPES = 200;

export function withdraw(session: Session, isOver: (question: Question) => boolean): Notice[] {
  const over = session.questions.filter(isOver);
  session.questions = session.questions.filter((question) => !over.includes(question));
  return over.map((question) => ({ type: "question-closed", question, answer: null }));
}

export const isDecidable = ({ kind }: Question) => kind === "plan" || kind === "permission";

/** A request that its agent no longer waits for can still be granted, but not once the agent has gone on. */
export const isLeftBehind = (question: Question) => !question.blocking && isDecidable(question);

export function ask(session: Session, asked: Asked, blocking: boolean, { now }: World): Notice[] {
  const { id, kind, options, detail, call, scope } = asked;
  const text = clip([asked.text, detail?.text].filter(Boolean).join("\n"), LIMITS.shortTextChars);
  const question = { id, kind, text, options, call, scope, blocking, picked: [] };
  const notices = withdraw(session, isLeftBehind);
  session.questions.push(question);
  session.activeAt = now;
  return [...notices, { type: "question", question, asked }];
}

export function toggle(session: Session, id: string, option: number): Notice[] {
  const question = session.questions.find((open) => open.id === id);
  if (!question) return [];
  const { picked } = question;
  question.picked = picked.includes(option) ? picked.filter((it) => it !== option) : [...picked, option];
  return [{ type: "question-changed", question }];
}

export function decide(session: Session, decision: Decision | undefined, question: Question | undefined): void {
  if (decision === "approve") session.plan = "approved";
  if (decision === "outline") session.plan = "wanted";
  if (decision === "reject") session.plan = "rejected";
  if (decision === "always" && question?.scope)
    session.scopes = [...session.scopes, question.scope].slice(-MOST_SCOPES);
}
