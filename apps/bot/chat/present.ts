// Puts a session's notices into words for a phone: the result first, then one line of footer.
import { LIMITS } from "../../shared/limits.ts";
import type { TurnEnded } from "../../shared/protocol.ts";
import type { Ending } from "../../shared/store/reports.ts";
import { clip, duration, megabytes } from "../../shared/words.ts";
import type { Content } from "../outbox/letter.ts";
import { CAPTION_CHARS, split, TEXT_CHARS } from "../outbox/split.ts";
import type { Notice } from "../sessions/notices.ts";
import type { Holdup, Question } from "../sessions/session.ts";
import { sessionInFooter, tag } from "./footer.ts";
import { LABEL_CHARS, optionButtons } from "./questions.ts";

export interface Speaker {
  session: string;
  /** Other sessions speak in this chat too, so every message must say whose it is. */
  inCompany: boolean;
  pathOf: (upload: string) => string;
}

const ADVICE: Record<NonNullable<TurnEnded["cause"]>, string> = {
  credential: "The model API refused the credential. Check the key in .env, then run docker compose up -d.",
  billing: "The model API wants payment. Check the account's balance.",
  busy: "The model API is busy or limiting requests. Wait a little.",
};

const HOLDUPS: Record<Holdup, string> = {
  "no-slot": "Every slot is busy. It starts as soon as one is free; /kill drops it.",
  "no-worker": "No worker is running. It starts when one is back: see docker compose ps.",
  slow: "Its sandbox is slow to start. If this lasts, see docker compose logs worker gateway.",
};

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.095 ? (amount < 0.001 ? 4 : 3) : 2)}`;
}

function describeEnding(ending: Ending): string {
  switch (ending.cause) {
    case "memory":
      return `The sandbox ran out of memory. Its limit is ${megabytes(ending.limitBytes)}, set by SANDBOX_MEMORY.`;
    case "exit":
      return ending.lastWords
        ? `The sandbox stopped. ${ending.lastWords}`
        : `The sandbox was stopped (code ${ending.code}).`;
    case "vanished":
      return "The sandbox's container was removed.";
    case "not-started":
      return `The sandbox could not start: ${clip(ending.reason, 500)}`;
  }
}

/** A text of any length as messages. The footer is the last line of the last one, and only that one rings. */
function letters(
  body: string,
  footer: string | null,
  { session, inCompany }: Speaker,
): Extract<Content, { type: "text" }>[] {
  const pieces = split(body, TEXT_CHARS - Math.max(tag(session).length, footer?.length ?? 0) - 2);
  if (pieces.length === 0 && footer) pieces.push("");
  return pieces.map((piece, index) => {
    const isLast = index === pieces.length - 1;
    // Agent text that ends like a footer gets the real one below it.
    const signature = inCompany || sessionInFooter(piece) ? tag(session) : null;
    const text = [piece, (isLast && footer) || signature].filter(Boolean).join("\n\n");
    return { type: "text", text, silent: !isLast };
  });
}

function presentTurn(turn: TurnEnded, speaker: Speaker): Content[] {
  const name = tag(speaker.session);
  const facts = [turn.model, dollars(turn.costUsd), duration(turn.durationMs)].filter(Boolean).join(" · ");
  if (turn.outcome === "stopped") return letters("", `Stopped ${name}. ${facts}`, speaker);
  if (turn.outcome !== "failed") return letters(turn.text, `Done ${name}. ${facts}`, speaker);
  const advice = [turn.cause && ADVICE[turn.cause], "Reply to try again."].filter(Boolean).join(" ");
  return letters(`${turn.text}\n\n${advice}`, `Failed ${name}. ${facts}`, speaker);
}

const questionKey = (session: string, question: Question) => `question:${session}:${question.id}`;

function presentQuestion(question: Question, speaker: Speaker): Content[] {
  const { text, options } = question;
  const spelledOut = options.some((option) => option.length > LABEL_CHARS)
    ? options.map((option) => `• ${option}`)
    : [];
  const footer = `Question ${tag(speaker.session)}. ${options.length > 0 ? "Tap or type" : "Type"} your answer.`;
  const all = letters([text, spelledOut.join("\n")].join("\n\n"), footer, speaker);
  const closing = { buttons: optionButtons(speaker.session, question), key: questionKey(speaker.session, question) };
  return all.map((letter, index) => (index === all.length - 1 ? { ...letter, ...closing } : letter));
}

function presentAccepted({ as, model, origin }: Extract<Notice, { type: "accepted" }>, speaker: Speaker): Content[] {
  if (as === "answer") return [];
  if (as === "mid-turn" && origin) return [{ type: "seen", message: origin }];
  const verb = { new: "Started", resumed: "Resuming", "follow-up": "Continuing", "mid-turn": "Passed to" }[as];
  return [{ type: "text", text: `${verb} ${tag(speaker.session)}${model ? ` on ${model}` : ""}.`, silent: true }];
}

export function present(notice: Notice, speaker: Speaker): Content[] {
  const name = tag(speaker.session);
  const say = (body: string, footer: string) => letters(body, footer, speaker);
  switch (notice.type) {
    case "accepted":
      return presentAccepted(notice, speaker);
    case "turn-ended":
      return presentTurn(notice, speaker);
    case "question":
      return presentQuestion(notice.question, speaker);
    case "question-closed": {
      const answer = clip(notice.answer?.trim().replace(/\s+/g, " ") || "a file", 80);
      const outcome = notice.answer === null ? `Withdrawn ${name}.` : `Answered ${name}: ${answer}`;
      return [{ type: "close", key: questionKey(speaker.session, notice.question), outcome }];
    }
    case "message":
      return letters(notice.text, null, speaker);
    case "file": {
      const file = { type: "file", path: speaker.pathOf(notice.upload), name: notice.name, kind: notice.kind } as const;
      const words = letters(notice.caption, speaker.inCompany ? name : null, speaker);
      const caption = words.map(({ text }) => text).join("\n");
      if (caption.length <= CAPTION_CHARS) return [{ ...file, caption }];
      return [{ ...file, caption: speaker.inCompany ? name : "" }, ...words];
    }
    case "history-lost":
      return say(
        "The earlier conversation could not be read, so the agent starts afresh. Its files are still there.",
        name,
      );
    case "inbox-full":
      return say(`That was not passed on: ${LIMITS.waitingMessages} messages are unread. /stop drops them.`, name);
    case "held-up":
      return say("", `Queued ${name}. ${HOLDUPS[notice.by]}`);
    case "refused":
      return say(notice.reason, notice.endsTurn ? `Failed ${name}. Reply to try again.` : name);
    case "stopped":
      return say(notice.forced ? "The agent did not respond, so its sandbox was ended." : "", `Stopped ${name}.`);
    case "nothing-to-stop":
      return say("", `Nothing to stop in ${name}.`);
    case "killed":
      return say("", `Killed ${name}. Reply to resume it.`);
    case "sandbox-lost":
      return say(
        describeEnding(notice.ending),
        notice.carriesOn ? `Resuming ${name}.` : `Failed ${name}. Reply to try again.`,
      );
  }
}
