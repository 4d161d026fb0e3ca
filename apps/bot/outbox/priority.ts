import type { Letter } from "./letter.ts";

/** After this many letters have gone ahead of it, progress takes its turn, so a flood cannot starve it. */
const MOST_OVERTAKEN = 3;

const isProgress = ({ content }: Letter) => content.type === "edit" || content.type === "seen";

/**
 * The letter to send next, and how much of the chat's budget it must leave over. A session's letters keep their order.
 * Those that lead up to a message go ahead of other sessions' edits and reactions, which leave a call for a message.
 */
export function nextLetter(letters: Letter[], overtaken: number): { letter: Letter; reserve: number } | null {
  const message = letters.find((letter) => !isProgress(letter));
  const mayOvertake = message && overtaken < MOST_OVERTAKEN;
  const letter = mayOvertake
    ? letters.find(({ subject }) => subject?.session === message.subject?.session)
    : letters[0];
  return letter ? { letter, reserve: message ? 0 : 1 } : null;
}
