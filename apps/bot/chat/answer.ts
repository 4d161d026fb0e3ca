// How a turn's end, and a question, look in the chat.
import { LIMITS } from "../../shared/limits.ts";
import type { TurnEnded } from "../../shared/protocol.ts";
import { clip, oneLine } from "../../shared/words.ts";
import { type Content, LABEL_CHARS } from "../outbox/letter.ts";
import type { Question } from "../sessions/session.ts";
import { renderMarkdown } from "../text/markdown.ts";
import { inert, join } from "../text/rich.ts";
import { factsOf, tag } from "./footer.ts";
import { letters, markdownLetters, type Speaker } from "./letters.ts";

const ADVICE: Record<NonNullable<TurnEnded["cause"]>, string> = {
  credential: "The model API refused the credential. Check the key in .env, then run docker compose up -d.",
  billing: "The model API wants payment. Check the account's balance.",
  busy: "The model API is busy, failing or limiting requests. Wait a little.",
  outage: "The model API could not be reached. If this lasts, check the server's network and ANTHROPIC_BASE_URL.",
};

export function presentTurn(turn: TurnEnded & { isHandoff?: boolean }, speaker: Speaker): Content[] {
  const footer = (word: string) =>
    `${word} ${tag(speaker.session)}. ${factsOf(turn, speaker.preference.footer)}`.trim();
  switch (turn.outcome) {
    case "stopped":
      return letters("", footer("Stopped"), speaker);
    case "unanswered":
      return letters("The agent ended without an answer.", footer("Done"), speaker);
    case "failed": {
      const advice = [turn.cause && ADVICE[turn.cause], "Reply to try again."].filter(Boolean).join(" ");
      return letters(join([inert(clip(turn.text, 3000)), advice], "\n\n"), footer("Failed"), speaker);
    }
    case "done":
    case "empty": {
      const remark = turn.isHandoff ? "The agent goes on from this summary alone, with the same files." : undefined;
      return markdownLetters({ ...turn, remark }, footer("Done"), speaker);
    }
  }
}

const questionKey = (session: string, question: Question) => `question:${session}:${question.id}`;

export function presentQuestion(question: Question, speaker: Speaker): Content[] {
  const { session, preference } = speaker;
  const { id, text, options } = question;
  const spelledOut = options.some((option) => option.length > LABEL_CHARS) && options.map((it) => `• ${it}`).join("\n");
  const ways = preference.chatMode === "handoff" ? ["Tap or reply with", "Reply with"] : ["Tap or type", "Type"];
  const footer = `Question ${tag(session)}. ${ways[options.length > 0 ? 0 : 1]} your answer.`;
  const all = letters(
    join([renderMarkdown(clip(text, LIMITS.shortTextChars)), spelledOut && inert(spelledOut)], "\n\n"),
    footer,
    speaker,
  );
  const buttons = options.map((option, index) => ({
    label: clip(option, LABEL_CHARS),
    data: `option:${session}:${id}:${index}`,
  }));
  return all.map((letter, index) =>
    index === all.length - 1 ? { ...letter, buttons, key: questionKey(session, question) } : letter,
  );
}

export function closeQuestion(question: Question, answer: string | null, { session }: Speaker): Content {
  const footer =
    answer === null ? `Withdrawn ${tag(session)}.` : `Answered ${tag(session)}: ${oneLine(answer, 80) || "a file"}`;
  return { type: "edit", key: questionKey(session, question), footer };
}
