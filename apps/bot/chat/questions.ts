// How the agent's questions, plans and requests look in the chat.
import { LIMITS } from "../../shared/limits.ts";
import type { Asked } from "../../shared/protocol.ts";
import type { Decision } from "../../shared/rules.ts";
import { clip, oneLine } from "../../shared/words.ts";
import { type Button, type Content, type ContentOf, LABEL_CHARS } from "../outbox/letter.ts";
import type { Question } from "../sessions/session.ts";
import { renderMarkdown } from "../text/markdown.ts";
import { code, inert, join, pre, styled } from "../text/rich.ts";
import { tag } from "./footer.ts";
import { letters, markdownLetters, type Speaker } from "./letters.ts";

/** What fits a message, and a few screens of a phone. */
const DETAIL_CHARS = 3000;

/** Each decision's button, the word that it leaves behind, and what the agent is told. */
export const DECISIONS: Record<Decision, { on: "plan" | "permission"; label: string; outcome: string; words: string }> =
  {
    approve: { on: "plan", label: "Approve", outcome: "Approved", words: "I approve the plan. Carry it out now." },
    reject: {
      on: "plan",
      label: "Reject",
      outcome: "Rejected",
      words: "I reject the plan. Do not carry it out or propose another; end your turn.",
    },
    discuss: {
      on: "plan",
      label: "Discuss",
      outcome: "To be discussed",
      words: "Let us discuss the plan first. End your turn with its main choices, and ask me what I would change.",
    },
    allow: { on: "permission", label: "Allow", outcome: "Allowed", words: "I allow it. Go ahead." },
    deny: {
      on: "permission",
      label: "Deny",
      outcome: "Denied",
      words: "I deny it. Do not try to do the same in another way.",
    },
    always: {
      on: "permission",
      label: "Allow for this session",
      outcome: "Allowed for this session",
      words: "I allow it. Go ahead.",
    },
    outline: {
      on: "permission",
      label: "Outline a plan first",
      outcome: "Plan wanted",
      words: "Not yet. Outline a plan first, and propose it to me.",
    },
  };

const questionKey = (session: string, question: Question) => `question:${session}:${question.id}`;

function buttonsOf({ id, kind, options, picked }: Question, session: string): Button[] {
  if (kind === "plan" || kind === "permission") {
    return Object.entries(DECISIONS)
      .filter(([, { on }]) => on === kind)
      .map(([decision, { label }], at) => ({ label, data: `decide:${session}:${id}:${decision}`, beside: at === 1 }));
  }
  const buttons = options.map((option, at) => ({
    label: clip(kind === "multi" ? `${picked.includes(at) ? "☑" : "☐"} ${option}` : option, LABEL_CHARS),
    data: `option:${session}:${id}:${at}`,
  }));
  return kind === "multi" ? [...buttons, { label: "Send", data: `option:${session}:${id}:picked` }] : buttons;
}

function requestLetters({ text, detail, scope = "" }: Asked, speaker: Speaker): ContentOf<"text" | "file">[] {
  const { text: whole = "", language = "" } = detail ?? {};
  const name = `request.${language === "diff" ? "diff" : "txt"}`;
  const isLong = whole.length > DETAIL_CHARS;
  const body = [
    styled("bold", inert(clip(text, 600))),
    pre(clip(whole, DETAIL_CHARS), language),
    isLong && `That is only its start. All of it is in ${name}, above.`,
    !scope.startsWith("exactly ") && join(["“For this session” also allows ", code(scope)]),
  ];
  const file = { type: "file", kind: "file", name, source: { text: whole }, text: "", silent: true } as const;
  return [...(isLong ? [file] : []), ...letters(join(body, "\n\n"), `Request ${tag(speaker.session)}.`, speaker)];
}

function lettersOf(asked: Asked, speaker: Speaker): ContentOf<"text" | "file">[] {
  const { kind, text, options } = asked;
  const type = speaker.preference.chatMode === "handoff" || speaker.isGroup ? "reply with" : "type";
  if (kind === "permission") return requestLetters(asked, speaker);
  if (kind === "plan")
    return markdownLetters({ text }, `Plan ${tag(speaker.session)}. Tap, or ${type} feedback.`, speaker);
  const isCut = options.some((option) => option.length > LABEL_CHARS - 2 && !text.includes(option));
  const how =
    options.length === 0
      ? type.replace(/^./, (first) => first.toUpperCase())
      : `${kind === "multi" ? "Pick any and send," : "Tap"} or ${type}`;
  const body = [
    renderMarkdown(clip(text, LIMITS.shortTextChars)),
    isCut && inert(options.map((it) => `• ${it}`).join("\n")),
  ];
  return letters(join(body, "\n\n"), `Question ${tag(speaker.session)}. ${how} your answer.`, speaker);
}

export function presentQuestion(question: Question, asked: Asked, speaker: Speaker): Content[] {
  const closing = { buttons: buttonsOf(question, speaker.session), key: questionKey(speaker.session, question) };
  return lettersOf(asked, speaker).map((letter, at, all) =>
    at === all.length - 1 ? { ...letter, ...closing } : letter,
  );
}

export function redrawQuestion(question: Question, { session }: Speaker): Content {
  return { type: "edit", key: questionKey(session, question), buttons: buttonsOf(question, session) };
}

export function closeQuestion(
  question: Question,
  answer: string | null,
  decision: Decision | undefined,
  { session }: Speaker,
): Content {
  const outcome = decision ? DECISIONS[decision].outcome : "Withdrawn";
  const footer =
    decision || answer === null
      ? `${outcome} ${tag(session)}.`
      : `Answered ${tag(session)}: ${oneLine(answer, 80) || "a file"}`;
  return { type: "edit", key: questionKey(session, question), footer };
}
