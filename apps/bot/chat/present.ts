// Puts a session's notices into words for a phone: the result first, then one line of footer.
import { LIMITS } from "../../shared/limits.ts";
import type { TurnEnded } from "../../shared/protocol.ts";
import { clip, duration } from "../../shared/words.ts";
import type { Content } from "../outbox/letter.ts";
import { CAPTION_CHARS, split, TEXT_CHARS } from "../outbox/split.ts";
import type { Notice } from "../sessions/notices.ts";
import type { Ack, Question } from "../sessions/session.ts";
import { sessionInFooter, tag } from "./footer.ts";
import { describeHoldup, describeLoss, describeMove } from "./trouble.ts";
import { LABEL_CHARS, optionButtons } from "./questions.ts";

export interface Speaker {
  session: string;
  /** Other sessions speak in this chat too, so every message must say whose it is. */
  inCompany: boolean;
  now: number;
  pathOf: (upload: string) => string;
}

const ADVICE: Record<NonNullable<TurnEnded["cause"]>, string> = {
  credential: "The model API refused the credential. Check the key in .env, then run docker compose up -d.",
  billing: "The model API wants payment. Check the account's balance.",
  busy: "The model API is busy, failing or limiting requests. Wait a little.",
  outage: "The model API could not be reached. If this lasts, check the server's network and ANTHROPIC_BASE_URL.",
};

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.095 ? (amount < 0.001 ? 4 : 3) : 2)}`;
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
  const answer = turn.outcome === "unanswered" ? "The agent ended without an answer." : turn.text;
  if (turn.outcome !== "failed") return letters(answer, `Done ${name}. ${facts}`, speaker);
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

function describeAck({ as, model }: Ack, session: string): string {
  const verb = { new: "Started", resumed: "Resuming", "follow-up": "Continuing" }[as];
  return `${verb} ${tag(session)}${model ? ` on ${model}` : ""}.`;
}

/** A session has one holdup at a time, so they share a key. */
const holdupKey = (session: string) => `holdup:${session}`;

export function present(notice: Notice, speaker: Speaker): Content[] {
  const name = tag(speaker.session);
  const say = (body: string, footer: string) => letters(body, footer, speaker);
  switch (notice.type) {
    case "accepted":
      return [{ type: "text", text: describeAck(notice, speaker.session), silent: true }];
    case "passed-on":
      return notice.origin ? [{ type: "seen", message: notice.origin }] : [];
    case "turn-ended":
      return presentTurn(notice, speaker);
    case "question":
      return presentQuestion(notice.question, speaker);
    case "question-closed": {
      const answer = clip(notice.answer?.trim().replace(/\s+/g, " ") || "a file", 80);
      const outcome = notice.answer === null ? `Withdrawn ${name}.` : `Answered ${name}: ${answer}`;
      return [{ type: "edit", key: questionKey(speaker.session, notice.question), footer: outcome }];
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
      return [
        {
          type: "text",
          key: holdupKey(speaker.session),
          ...describeHoldup(notice.holdup, speaker.session, speaker.now),
        },
      ];
    case "holdup-over":
      return [
        {
          type: "edit",
          key: holdupKey(speaker.session),
          text: notice.ack ? describeAck(notice.ack, speaker.session) : undefined,
        },
      ];
    case "moved":
      return say(describeMove(notice.from, notice.snapshotAgeMs), name);
    case "refused":
      return say(notice.reason, notice.endsTurn ? `Failed ${name}.` : name);
    case "stopped":
      return say(notice.forced ? "The agent did not respond, so its sandbox was ended." : "", `Stopped ${name}.`);
    case "nothing-to-stop":
      return say("", `Nothing to stop in ${name}.`);
    case "killed":
      return say("", `Killed ${name}. ${notice.hadBegun ? "Reply to resume it." : "It had not begun."}`);
    case "background-ended":
      return say(
        notice.why ? describeLoss(notice.why) : "",
        `Asleep ${name}. That ended its work in the background.`,
      ).map((letter) => ({ ...letter, silent: !notice.why }));
    case "still-killing":
      return say("", `Cut off ${name}. Its container ends as soon as its host answers: see /hosts.`);
    case "volume-lost":
      return say(
        "This session's volume was removed from its host, as docker volume prune does, and it has no snapshot. Its files and conversation are gone.",
        `Failed ${name}. A reply starts it afresh.`,
      );
    case "sandbox-lost":
      return say(
        describeLoss(notice.why),
        notice.carriesOn ? `Resuming ${name}.` : `Failed ${name}. Reply to try again.`,
      );
  }
}
