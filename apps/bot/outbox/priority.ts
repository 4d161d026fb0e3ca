import type { Letter } from "./letter.ts";

/** After this many letters have gone ahead of it, progress takes its turn, so a flood cannot starve it. */
const MOST_OVERTAKEN = 3;

const isProgress = ({ content }: Letter) => content.type === "edit" || content.type === "seen";
const keyOf = ({ content }: Letter) => ("key" in content ? content.key : undefined);

/**
 * The letter to send next, and how much of the chat's budget it must leave over. Messages keep their order. Edits and
 * reactions leave a call for a message, and where the budget does not stretch to both, the message goes first.
 */
export function nextLetter(
  letters: Letter[],
  hasSpare: boolean,
  overtaken: number,
): { letter: Letter; reserve: number } | null {
  const [first] = letters;
  if (!first) return null;
  const message = letters.find((letter) => !isProgress(letter));
  if (!message) return { letter: first, reserve: 1 };
  if (hasSpare || overtaken >= MOST_OVERTAKEN) return { letter: first, reserve: 0 };
  // An edit that closes an earlier message of the same key must not reach the new one.
  const key = keyOf(message);
  return { letter: (key && letters.find((letter) => keyOf(letter) === key)) || message, reserve: 0 };
}
