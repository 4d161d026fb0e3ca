// What to do about a failed call. Telegram's own refusal is final; anything else may pass.
import { GrammyError } from "grammy";
import { Refusal } from "../../shared/errors.ts";
import { clip } from "../../shared/words.ts";
import type { Content, Letter } from "./letter.ts";

/** The letter's place is gone, and this one goes to where the chat is now. */
export class Rerouted extends Error {
  readonly letter: Letter;

  constructor(letter: Letter) {
    super("the chat or the topic has moved");
    this.letter = letter;
  }
}

export const floodWaitMs = (error: unknown) =>
  error instanceof GrammyError && error.error_code === 429 ? (error.parameters.retry_after ?? 1) * 1000 : 0;

export function isFinal(error: unknown): error is Error {
  return error instanceof Refusal || (error instanceof GrammyError && [400, 403, 413].includes(error.error_code));
}

const COULD_NOT = "Could not send";

/** The next best way to say it. Each step gives up a little form, and none gives up the words. */
export function fallback(content: Content, error: Error): Content | null {
  const reason = error instanceof GrammyError ? error.description : error.message;
  if (reason.startsWith("Forbidden")) return null;
  switch (content.type) {
    case "text": {
      const { text, entities = [], silent } = content;
      const addresses = entities.flatMap((entity) => ("url" in entity ? entity.url : []));
      if (entities.length > 0) return { ...content, text: [...addresses, text].join("\n"), entities: [] };
      if (text.startsWith(COULD_NOT) || content.isProgress) return null;
      const lastLine = clip(text.slice(text.lastIndexOf("\n") + 1), 200);
      return { type: "file", kind: "file", source: { text }, name: "message.txt", text: lastLine, silent };
    }
    case "file":
      if (content.kind !== "file" || content.entities?.length) return { ...content, kind: "file", entities: [] };
      return {
        type: "text",
        text: `${COULD_NOT} ${content.name} (${reason}). It is still in the session.\n\n${content.text}`,
      };
    case "remove":
      return reason.includes("not found") ? null : { type: "edit", key: content.key, text: content.lastWords };
    case "topic":
      if (!content.opens) return null;
      return {
        type: "text",
        text: `Could not open a topic (${reason}), so this goes on here. The bot needs the right to manage topics.`,
      };
    case "edit":
    case "react":
      return null;
  }
}
